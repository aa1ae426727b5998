-- What the data quality report needs of each day, under the versions and pointers of `daily_rollup`.
-- A row sums the metered steps that one library of one service sent for one model, billed or not.
CREATE TABLE IF NOT EXISTS quality_rollup (
  version UInt64,
  day Date,
  service LowCardinality(String),
  scope LowCardinality(String),
  model LowCardinality(String),
  sent_model LowCardinality(String),
  provider LowCardinality(String),
  tier LowCardinality(String),
  outcome LowCardinality(String),
  price_status LowCardinality(String),
  tool_price_id LowCardinality(String),
  missing_fees LowCardinality(String),
  orphan UInt8,
  no_tenant UInt8,
  no_business_type UInt8,
  no_agent UInt8,
  spans UInt64,
  calls UInt64,
  tokens UInt64,
  cached_tokens UInt64,
  -- Calls with a prompt that is long enough to be cached.
  long_calls UInt64,
  -- Calls whose own cost differs from ours, and what they and we make it.
  disputed_calls UInt64,
  disputed_reported_usd Decimal128(12),
  disputed_cost_usd Decimal128(12),
  claimed_cost_usd Decimal128(12),
  cost_usd Decimal128(12)
)
ENGINE = MergeTree
PARTITION BY version
ORDER BY day
SETTINGS default_compression_codec = 'ZSTD(1)', min_bytes_for_wide_part = 1000000000;
