-- The measures of the cost_by views, once: SELECT * FROM cost_by(dimension = 'agent', unit = 'week').
CREATE OR REPLACE VIEW cost_by AS
SELECT
  *,
  input_cost_usd + cache_read_cost_usd + cache_write_cost_usd + output_cost_usd + other_cost_usd AS cost_usd
FROM (
  SELECT
    toDate(dateTrunc({unit:String}, day)) AS period,
    nullIf(CASE {dimension:String}
      WHEN 'business_path' THEN business_path
      WHEN 'agent' THEN agent
      WHEN 'tenant' THEN tenant
      WHEN 'step' THEN step
      ELSE ''
    END, '') AS label,
    sum(short_runs) + uniqExactArray(run_keys) AS runs,
    sum(calls) AS calls,
    sum(unpriced_calls) AS unpriced_calls,
    sum(input_tokens) AS input_tokens,
    sum(cache_read_tokens) AS cache_read_tokens,
    sum(cache_write_tokens) AS cache_write_tokens,
    sum(output_tokens) AS output_tokens,
    sum(input_cost_usd) AS input_cost_usd,
    sum(cache_read_cost_usd) AS cache_read_cost_usd,
    sum(cache_write_cost_usd) AS cache_write_cost_usd,
    sum(output_cost_usd) AS output_cost_usd,
    sum(other_cost_usd) AS other_cost_usd,
    sum(cache_savings_usd) AS cache_savings_usd
  FROM daily_cost
  WHERE grain IN ({dimension:String}, 'step_row')
  GROUP BY period, label
);

CREATE OR REPLACE VIEW cost_by_business_path AS
SELECT period AS day, label AS business_path, * EXCEPT (period, label)
FROM cost_by(dimension = 'business_path', unit = 'day');

CREATE OR REPLACE VIEW cost_by_agent AS
SELECT period AS day, label AS agent, * EXCEPT (period, label) FROM cost_by(dimension = 'agent', unit = 'day');

CREATE OR REPLACE VIEW cost_by_tenant AS
SELECT period AS day, label AS tenant, * EXCEPT (period, label) FROM cost_by(dimension = 'tenant', unit = 'day');

CREATE OR REPLACE VIEW cost_by_step AS
SELECT period AS day, label AS step, * EXCEPT (period, label) FROM cost_by(dimension = 'step', unit = 'day');

-- Weeks start on Monday.
CREATE OR REPLACE VIEW cost_weekly AS
SELECT period AS week, * EXCEPT (period, label) FROM cost_by(dimension = '', unit = 'week');
