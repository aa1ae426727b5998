-- Every span as received, normalised and without prompt text. All else is derived from it.
-- `batch` is the arrival time in epoch milliseconds, shared by the requests of one commit. Sorting by it
-- makes a batch one range, and `trace_index` says which batches hold a trace.
CREATE TABLE IF NOT EXISTS span_log (
  batch UInt64,
  trace_key UInt64,
  trace_id String,
  span_id String,
  parent_span_id String,
  name LowCardinality(String),
  start_ms UInt64 CODEC(Delta, ZSTD(1)),
  duration_ms UInt32 CODEC(T64, ZSTD(1)),
  failed UInt8,
  scope LowCardinality(String),
  kind LowCardinality(String),
  operation LowCardinality(String),
  agent LowCardinality(String),
  step LowCardinality(String),
  tool LowCardinality(String),
  response_model LowCardinality(String),
  request_model LowCardinality(String),
  provider LowCardinality(String),
  host LowCardinality(String),
  tier LowCardinality(String),
  response_id String,
  has_usage UInt8,
  input_tokens UInt32,
  cache_read_tokens UInt32,
  cache_write_tokens UInt32,
  output_tokens UInt32,
  usage_parts Map(String, UInt64),
  repeats UInt32,
  reported_cost_usd Decimal64(12),
  finish_reason LowCardinality(String),
  first_token_ms UInt32,
  input_hash UInt32,
  input_bytes UInt32,
  output_bytes UInt32,
  details Map(LowCardinality(String), LowCardinality(String)),
  attributes Map(LowCardinality(String), LowCardinality(String)),
  -- A JSON array of key, value, key, value.
  resource LowCardinality(String)
)
ENGINE = MergeTree
PARTITION BY toYYYYMM(toDateTime(intDiv(batch, 1000), 'UTC'))
PRIMARY KEY (batch, trace_key)
ORDER BY (batch, trace_key, start_ms)
SETTINGS default_compression_codec = 'ZSTD(1)', min_bytes_for_wide_part = 100000000, merge_selector_base = 40,
  merge_max_block_size = 2048, auto_statistics_types = '', write_marks_for_substreams_in_compact_parts = 0;

-- The worker's queue. A ticket is written after its batch is in the log and before the sender is answered,
-- and again with `done` once the batch is in reports. Settling a batch twice is harmless.
CREATE TABLE IF NOT EXISTS batch_queue (
  ticket String,
  batch UInt64,
  spans UInt32,
  replay UInt8,
  done UInt8,
  written_at DateTime('UTC') DEFAULT now()
)
ENGINE = ReplacingMergeTree(done)
ORDER BY ticket
TTL written_at + INTERVAL 1 HOUR DELETE WHERE done = 1;

-- What is known under the hash of a trace or run id. Entries are only ever added.
--   batch      `target` is a batch that holds spans of the trace
--   member     `target` is the key of a trace of the run
--   link       `target` is the key of a trace or run that is settled together with this trace
--   sprawling  the run has too many traces to settle them together
--   stray      under the hash of a minute: a call in it may have a copy in another trace
CREATE TABLE IF NOT EXISTS trace_index (
  key UInt64 CODEC(Delta, ZSTD(1)),
  relation Enum8('batch' = 1, 'member' = 2, 'link' = 3, 'sprawling' = 4, 'stray' = 5) CODEC(ZSTD(1)),
  target UInt64 CODEC(ZSTD(1))
)
ENGINE = ReplacingMergeTree
ORDER BY (key, relation, target)
SETTINGS index_granularity = 512, min_compress_block_size = 4096;

-- Small named values: the settings in force, the price catalogue, the worker's epoch.
CREATE TABLE IF NOT EXISTS state (
  name String,
  value String,
  version UInt64
)
ENGINE = ReplacingMergeTree(version)
ORDER BY name;
