-- A provider's bill. Its id is a hash of what it charges, so one bill is one row under any name or spelling.
-- The row is written after its lines: a load that fails halfway never counts.
CREATE TABLE IF NOT EXISTS bills (
  id String,
  version UInt64,
  removed UInt8,
  -- The rest of what is known about it, as JSON.
  summary String
)
ENGINE = ReplacingMergeTree(version)
ORDER BY id;

CREATE TABLE IF NOT EXISTS bill_lines (
  -- Names one reading of one file. Later loads have larger numbers.
  load UInt64,
  day Date,
  provider LowCardinality(String),
  scope LowCardinality(String),
  -- As the bill writes it, so that later aliases and prices still apply.
  model LowCardinality(String),
  kind LowCardinality(String),
  -- Equal in two bills when they charge for the same thing.
  identity UInt64,
  amount_usd Decimal128(12),
  prompt_tokens UInt64,
  cache_tokens UInt64,
  output_tokens UInt64
)
ENGINE = MergeTree
ORDER BY (load, day);
