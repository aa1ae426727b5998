-- The pointer for each day, in the settings' time zone.
--   stale   its steps have changed since it was rolled up, so reports read the steps
--   rolled  the rollup rows with this `version` are current
--   frozen  likewise, and its spans have expired, so the rollup is all there is
CREATE TABLE IF NOT EXISTS day_pointers (
  day Date,
  starts_at DateTime64(3, 'UTC'),
  ends_at DateTime64(3, 'UTC'),
  state LowCardinality(String),
  version UInt64,
  -- A JSON array of the grains that this day's rollup has and not every day's does.
  grains String
)
ENGINE = ReplacingMergeTree(version)
ORDER BY day;

-- A day is written whole under a new version and never added to; a version is dropped once no day points at it.
-- `grain` names the dimensions that a row is grouped by, as in grains.ts; the others are ''.
-- Distinct runs cannot be summed over days in general, so those within one day are a count and the few
-- others are listed. The dearest rows come first, so that a report of the top few reads few granules.
CREATE TABLE IF NOT EXISTS daily_rollup (
  version UInt64,
  day Date,
  grain LowCardinality(String),
  -- The start of the day, so that time dimensions are computed as they are from steps.
  start_time DateTime64(3, 'UTC'),
  business_path LowCardinality(String),
  business_type LowCardinality(String),
  agent LowCardinality(String),
  tenant LowCardinality(String),
  step LowCardinality(String),
  model LowCardinality(String),
  provider LowCardinality(String),
  service LowCardinality(String),
  environment LowCardinality(String),
  agent_version LowCardinality(String),
  prompt_version LowCardinality(String),
  price_status LowCardinality(String),
  price_id LowCardinality(String),
  tool_price_id LowCardinality(String),
  missing_fees LowCardinality(String),
  user String,
  tags Map(LowCardinality(String), String),
  short_runs UInt64,
  long_runs Array(UInt64),
  calls UInt64,
  unpriced_calls UInt64,
  input_tokens UInt64,
  cache_read_tokens UInt64,
  cache_write_tokens UInt64,
  output_tokens UInt64,
  usage_parts Map(LowCardinality(String), UInt64),
  input_cost_usd Decimal128(12),
  cache_read_cost_usd Decimal128(12),
  cache_write_cost_usd Decimal128(12),
  output_cost_usd Decimal128(12),
  other_cost_usd Decimal128(12),
  cache_savings_usd Decimal128(12)
)
ENGINE = MergeTree
PARTITION BY version
PRIMARY KEY (grain, day)
ORDER BY (grain, day, business_path, step, price_id,
  -(input_cost_usd + cache_read_cost_usd + cache_write_cost_usd + output_cost_usd + other_cost_usd))
SETTINGS index_granularity = 1024, default_compression_codec = 'ZSTD(1)', min_bytes_for_wide_part = 1000000000;

-- Of each day, the dearest few hundred tenants, users and values of a tag, so that a report of the top few need
-- not sum them all. Versions work as in `daily_rollup`.
CREATE TABLE IF NOT EXISTS daily_leaders (
  version UInt64,
  day Date,
  grain LowCardinality(String),
  -- How many the day has.
  labels UInt64,
  -- The hashes of the dearest, and what they cost.
  keys Array(UInt64),
  costs Array(Decimal128(12)),
  -- No other label cost more.
  cutoff Decimal128(12),
  -- The runs of all labels together. A run counts, or is listed, once for each of its labels.
  all_short_runs UInt64,
  all_long_runs Array(UInt64)
)
ENGINE = MergeTree
PARTITION BY version
ORDER BY (grain, day)
SETTINGS index_granularity = 1, min_bytes_for_wide_part = 1000000000;
