-- One row per run that has a billed step, dated and labelled by the first of them.
CREATE OR REPLACE VIEW cost_by_run AS
SELECT
  s.run AS run,
  min(s.day) AS day,
  min(s.start_time) AS start_time,
  nullIf(argMin(s.business_type, s.start_time), '') AS business_type,
  nullIf(argMin(s.tenant, s.start_time), '') AS tenant,
  argMin(s.route, s.start_time) AS route,
  sum(s.calls) AS calls,
  sum(s.unpriced_calls) AS unpriced_calls,
  sum(s.input_tokens) AS input_tokens,
  sum(s.cache_read_tokens) AS cache_read_tokens,
  sum(s.cache_write_tokens) AS cache_write_tokens,
  sum(s.output_tokens) AS output_tokens,
  sum(s.input_cost_usd) AS input_cost_usd,
  sum(s.cache_read_cost_usd) AS cache_read_cost_usd,
  sum(s.cache_write_cost_usd) AS cache_write_cost_usd,
  sum(s.output_cost_usd) AS output_cost_usd,
  sum(s.other_cost_usd) AS other_cost_usd,
  sum(s.cache_savings_usd) AS cache_savings_usd,
  sum(s.cost_usd) AS cost_usd
FROM billed_steps AS s
GROUP BY s.run;
