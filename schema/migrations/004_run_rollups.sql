-- A row for each whole run, under the day of its first span. Versions work as in `daily_rollup`.
-- It holds a hash of the run's id; the id itself is read from the steps, for the rows that are shown.
-- Costs are picodollars. The `work.` arrays have an element for each agent; schema/run-features.ts explains them.
-- As a nested structure in a wide part they share one list of lengths, which halves the time to read them.
CREATE TABLE IF NOT EXISTS run_rollup (
  version UInt64,
  run_key UInt64 CODEC(NONE),
  start_time DateTime64(3, 'UTC') CODEC(Delta, ZSTD(1)),
  duration_ms UInt64 CODEC(T64, ZSTD(1)),
  long_run UInt8,
  session_key UInt64,
  route LowCardinality(String),
  steps UInt64 CODEC(T64, ZSTD(1)),
  errors UInt64 CODEC(T64, ZSTD(1)),
  calls UInt64 CODEC(T64, ZSTD(1)),
  unpriced_calls UInt64 CODEC(T64, ZSTD(1)),
  paths Array(LowCardinality(String)),
  path_costs Array(Int64) CODEC(GCD, T64, ZSTD(1)),
  `work.member` Array(LowCardinality(String)),
  `work.shape` Array(UInt32),
  `work.cycles` Array(UInt32) CODEC(T64, ZSTD(1)),
  `work.summed` Array(UInt8),
  `work.supervises` Array(UInt8),
  `work.cost` Array(Int64) CODEC(GCD, T64, ZSTD(1)),
  `work.prompt_tokens` Array(UInt64) CODEC(T64, ZSTD(1)),
  `work.first_prompt_tokens` Array(UInt64) CODEC(T64, ZSTD(1)),
  `work.cache_read_tokens` Array(UInt64),
  `work.cache_write_tokens` Array(UInt64),
  `work.input_rate` Array(Int64),
  `work.cache_savings` Array(Int64),
  `work.discarded` Array(UInt32),
  `work.discarded_cost` Array(Int64),
  `work.tools` Array(Array(LowCardinality(String))),
  `work.repeats` Array(Array(Tuple(tool String, times Float32, cycles Float32, cycles_cost Float64, carried_tokens Float32, fees Float64))),
  `work.result_tool` Array(LowCardinality(String)),
  `work.result_bytes` Array(UInt32) CODEC(T64, ZSTD(1)),
  `work.result_cycles` Array(UInt64) CODEC(T64, ZSTD(1))
)
ENGINE = MergeTree
PARTITION BY version
ORDER BY start_time
SETTINGS default_compression_codec = 'ZSTD(1)', min_bytes_for_wide_part = 5000000, max_compress_block_size = 131072;

-- Of each day, up to 128 runs of each agent: all that baselines are learnt from. `draw` numbers them at random.
CREATE TABLE IF NOT EXISTS work_samples (
  version UInt64,
  draw UInt8,
  run_key UInt64,
  start_time DateTime64(3, 'UTC') CODEC(Delta, ZSTD(1)),
  duration_ms UInt64 CODEC(T64, ZSTD(1)),
  run_cost Int64 CODEC(GCD, T64, ZSTD(1)),
  member LowCardinality(String),
  shape UInt32,
  cycles UInt32,
  summed UInt8,
  supervises UInt8,
  cost Int64 CODEC(GCD, T64, ZSTD(1)),
  prompt_tokens UInt64 CODEC(T64, ZSTD(1)),
  first_prompt_tokens UInt64 CODEC(T64, ZSTD(1)),
  cache_read_tokens UInt64,
  cache_write_tokens UInt64,
  input_rate Int64,
  cache_savings Int64,
  discarded UInt32,
  discarded_cost Int64,
  tools Array(LowCardinality(String)),
  repeats Array(Tuple(tool String, times Float32, cycles Float32, cycles_cost Float64, carried_tokens Float32, fees Float64)),
  result_tool LowCardinality(String),
  result_bytes UInt32 CODEC(T64, ZSTD(1)),
  result_cycles UInt64
)
ENGINE = MergeTree
PARTITION BY version
ORDER BY (draw, start_time)
SETTINGS index_granularity = 1024, default_compression_codec = 'ZSTD(1)', min_bytes_for_wide_part = 1000000000;
