-- A key is written once, and again with `revoked` set. The key itself is never stored.
CREATE TABLE IF NOT EXISTS access_keys (
  id String,
  name String,
  role LowCardinality(String),
  -- The one tenant that a viewer sees, or ''. Not named `tenant`, which would open the rows to that viewer.
  bound_tenant String,
  hash String,
  created_at DateTime64(3, 'UTC'),
  revoked UInt8
)
ENGINE = ReplacingMergeTree(revoked)
ORDER BY id;
