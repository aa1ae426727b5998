-- Closed statements are source data: nothing here is derived, rebuilt or expired.
-- A close writes its usage, then its basis, then one row of `period_events`. Until that row exists, nothing reads the
-- other two, so a crash at any moment leaves the month open.

-- What a statement stated, in tokens and US dollars before markup. A row whose `month` is not the statement's own is
-- an adjustment, and may be negative.
CREATE TABLE IF NOT EXISTS statement_usage (
  statement LowCardinality(String),
  month LowCardinality(String),
  tenant LowCardinality(String),
  day LowCardinality(String),
  business_type LowCardinality(String),
  business_path LowCardinality(String),
  agent LowCardinality(String),
  step LowCardinality(String),
  model LowCardinality(String),
  provider LowCardinality(String),
  service LowCardinality(String),
  environment LowCardinality(String),
  price_status LowCardinality(String),
  price_id LowCardinality(String),
  tool_price_id LowCardinality(String),
  calls Int64,
  unpriced_calls Int64,
  input_tokens Int64,
  cache_read_tokens Int64,
  cache_write_tokens Int64,
  output_tokens Int64,
  input_cost_usd Decimal128(12),
  cache_read_cost_usd Decimal128(12),
  cache_write_cost_usd Decimal128(12),
  output_cost_usd Decimal128(12),
  other_cost_usd Decimal128(12),
  usage_parts Map(String, Int64),

  -- Tenants' totals are read from this, without the millions of rows that they add up.
  PROJECTION totals (
    SELECT statement, month, tenant, day,
      sum(calls), sum(unpriced_calls), sum(input_tokens), sum(cache_read_tokens), sum(cache_write_tokens), sum(output_tokens),
      sum(input_cost_usd), sum(cache_read_cost_usd), sum(cache_write_cost_usd), sum(output_cost_usd), sum(other_cost_usd)
    GROUP BY statement, month, tenant, day
  )
)
ENGINE = MergeTree
PARTITION BY statement
ORDER BY (month, tenant)
SETTINGS default_compression_codec = 'ZSTD(1)';

-- All else that a statement is drawn from, as JSON: its period, currency, rates, rules and prices.
CREATE TABLE IF NOT EXISTS statement_bases (
  statement String,
  basis String
)
ENGINE = ReplacingMergeTree
ORDER BY statement;

-- Every close and reopen, in order. Each insert carries its `sequence` as a deduplication token, so of two at once
-- the table keeps one.
CREATE TABLE IF NOT EXISTS period_events (
  sequence UInt32,
  id String,
  action LowCardinality(String),
  month String,
  `at` String,
  `by` String,
  reason String,
  statement String,
  currency String,
  total String,
  sha256 String
)
ENGINE = MergeTree
ORDER BY sequence
SETTINGS non_replicated_deduplication_window = 100;
