-- Cost by day: the current rollup of each day, or its billed steps (grain 'step_row') while it is stale.
-- Each grain holds the whole cost, so always choose one beside 'step_row', as the cost_by views do.
CREATE OR REPLACE VIEW daily_cost AS
SELECT
  day, grain, business_path, agent, tenant, step, short_runs, long_runs AS run_keys,
  calls, unpriced_calls, input_tokens, cache_read_tokens, cache_write_tokens, output_tokens,
  input_cost_usd, cache_read_cost_usd, cache_write_cost_usd, output_cost_usd, other_cost_usd, cache_savings_usd
FROM daily_rollup
WHERE (day, version) IN (SELECT day, version FROM days WHERE state != 'stale')
UNION ALL
SELECT
  day, 'step_row', business_path, agent, tenant, step, 0, [run_key],
  calls, unpriced_calls, input_tokens, cache_read_tokens, cache_write_tokens, output_tokens,
  input_cost_usd, cache_read_cost_usd, cache_write_cost_usd, output_cost_usd, other_cost_usd, cache_savings_usd
FROM billed_steps
WHERE start_time >= (SELECT minOrNull(starts_at) FROM days WHERE state = 'stale')
  AND day IN (SELECT day FROM days WHERE state = 'stale');
