-- Claims on jobs that one process does at a time, where several share a ClickHouse server.
-- A claim is written again, with a higher `renewal`, to extend or to end it. Times are ClickHouse's own.
CREATE TABLE IF NOT EXISTS leases (
  job LowCardinality(String),
  term UInt64,
  holder String,
  renewal UInt64,
  expires_at DateTime64(3, 'UTC')
)
ENGINE = ReplacingMergeTree(renewal)
ORDER BY (job, term, holder)
TTL toDateTime(expires_at) + INTERVAL 7 DAY;
