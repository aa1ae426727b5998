-- One row per span of an agent trace; read it through the `steps` view.
-- The replacing key holds only what one copy of a span says about itself. Labels change when a parent
-- arrives late, so in the key they would leave both rows standing. Leading with the minute keeps parts
-- from overlapping, which makes FINAL nearly free. `metered` parts off the spans that could carry cost.
-- The maps hold plain strings: with LowCardinality in them, small parts take nearly twice as long to merge.
CREATE TABLE IF NOT EXISTS step_rows (
  version UInt64,
  deleted UInt8,
  metered UInt8,
  start_time DateTime64(3, 'UTC') CODEC(Delta, ZSTD(1)),
  trace_id String,
  span_id String,
  parent_span_id String,
  day Date,
  duration_ms UInt32 CODEC(T64, ZSTD(1)),
  name LowCardinality(String),
  kind LowCardinality(String),
  scope LowCardinality(String),
  failed UInt8,

  -- '' when the run is the trace, which saves storing its id twice.
  named_run String,
  agent_run_id String ALIAS if(empty(named_run), trace_id, named_run),
  -- The run has spans on more than one day, so daily counts of it cannot be added up.
  long_run UInt8,
  route LowCardinality(String),
  business_path LowCardinality(String),
  business_type LowCardinality(String),
  agent LowCardinality(String),
  tenant LowCardinality(String),
  step LowCardinality(String),
  step_type LowCardinality(String),
  step_index LowCardinality(String),
  tool LowCardinality(String),
  service LowCardinality(String),
  environment LowCardinality(String),
  user String,
  session String,
  agent_version LowCardinality(String),
  prompt_version LowCardinality(String),
  tags Map(String, String) CODEC(ZSTD(3)),

  model LowCardinality(String),
  sent_model LowCardinality(String),
  provider LowCardinality(String),
  tier LowCardinality(String),
  -- billed, wrapper, duplicate or refused; '' for a span that never claimed any cost.
  outcome LowCardinality(String),
  billed_trace_id String,
  billed_span_id String,
  -- Of a billed call: priced, reported, unknown_model or no_usage.
  price_status LowCardinality(String),
  price_id LowCardinality(String),
  tool_price_id LowCardinality(String),
  missing_fees LowCardinality(String),
  calls UInt8,
  unpriced_calls UInt8,
  input_tokens UInt32,
  cache_read_tokens UInt32,
  cache_write_tokens UInt32,
  output_tokens UInt32,
  usage_parts Map(String, UInt64),
  input_cost_usd Decimal64(12),
  cache_read_cost_usd Decimal64(12),
  cache_write_cost_usd Decimal64(12),
  output_cost_usd Decimal64(12),
  other_cost_usd Decimal64(12),
  cache_savings_usd Decimal64(12),
  reported_cost_usd Decimal64(12),
  -- What an unbilled row said of itself, and what adding it would have cost.
  claimed_prompt_tokens UInt32,
  claimed_output_tokens UInt32,
  claimed_cost_usd Decimal64(12),
  -- A parentless call without a tenant: it may be a copy of a call in another trace.
  stray UInt8,
  -- Of a metered row: some span above it has not arrived.
  orphan UInt8,
  response_hash UInt32,

  summed_calls UInt32,
  tool_calls UInt32,
  context_window UInt32,
  finish_reason LowCardinality(String),
  first_token_ms UInt32,
  input_hash UInt32,
  input_bytes UInt32,
  output_bytes UInt32,
  details Map(String, String) CODEC(ZSTD(3)),

  run_key UInt64 MATERIALIZED if(metered, cityHash64(if(empty(named_run), trace_id, named_run)), 0),

  INDEX by_trace trace_id TYPE bloom_filter(0.01) GRANULARITY 1,
  INDEX by_run if(empty(named_run), trace_id, named_run) TYPE bloom_filter(0.01) GRANULARITY 1,
  INDEX by_session session TYPE bloom_filter(0.01) GRANULARITY 1,
  INDEX by_business_type business_type TYPE set(64) GRANULARITY 4,
  INDEX by_step step TYPE set(256) GRANULARITY 4
)
ENGINE = ReplacingMergeTree(version, deleted)
PARTITION BY (toYYYYMM(start_time), metered)
ORDER BY (metered, toStartOfMinute(start_time), trace_id, span_id)
SETTINGS default_compression_codec = 'ZSTD(1)', min_bytes_for_wide_part = 30000000, merge_selector_base = 24,
  merge_max_block_size = 2048, auto_statistics_types = '', write_marks_for_substreams_in_compact_parts = 0;

-- Every rate card that a row has used. The id is a hash of the card, so a card never changes.
CREATE TABLE IF NOT EXISTS price_cards (
  id String,
  card String
)
ENGINE = ReplacingMergeTree
ORDER BY id;
