-- Lets the monitor read only what the last rounds wrote.
ALTER TABLE step_rows ADD INDEX IF NOT EXISTS by_version version TYPE minmax GRANULARITY 1;

-- Alerts that fired live, each written once. `id` is a hash of what the alert is about.
-- `fired_ms` rises with each insert, so one number says how far a webhook has been delivered to.
CREATE TABLE IF NOT EXISTS alerts (
  id String,
  rule LowCardinality(String),
  at_ms UInt64,
  -- '' for an alert that is not about one tenant.
  tenant String,
  run String,
  subject String,
  summary String,
  value String,
  threshold String,
  fired_ms UInt64,
  -- The names of the webhooks that it is owed to, separated by commas.
  webhooks LowCardinality(String),

  INDEX by_firing fired_ms TYPE minmax GRANULARITY 1
)
ENGINE = ReplacingMergeTree
ORDER BY id;

-- What the rules found when they last went through a day. Derived: `stamp` names the steps and the rules that
-- were used, and the day is scanned again when it differs. `tallies` is JSON.
CREATE TABLE IF NOT EXISTS alert_scans (
  day Date,
  scanned_ms UInt64,
  stamp String,
  tallies String
)
ENGINE = ReplacingMergeTree(scanned_ms)
ORDER BY day;

-- The runs that a scan found. Only the rows of a day's latest scan count.
CREATE TABLE IF NOT EXISTS alert_history (
  id String,
  rule LowCardinality(String),
  at_ms UInt64,
  tenant String,
  run String,
  subject String,
  summary String,
  value String,
  threshold String,
  day Date,
  scanned_ms UInt64
)
ENGINE = ReplacingMergeTree(scanned_ms)
ORDER BY (day, id);
