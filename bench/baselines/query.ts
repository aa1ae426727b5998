// The query baseline is a table layout, after the `events_core` table of Langfuse 4: a row for every span, sorted by
// minute and trace, with usage and cost in maps and metadata as parallel arrays of names and values. It is given every
// advantage: labels are already inherited, wrappers carry no cost, there is no prompt text, and it is read without FINAL.

export const BASELINE_TABLE = 'baseline_events'

export const CREATE_BASELINE = `
  CREATE TABLE ${BASELINE_TABLE} (
    project_id String,
    start_time DateTime64(6, 'UTC'),
    end_time DateTime64(6, 'UTC'),
    trace_id String,
    span_id String,
    parent_span_id String,
    name String,
    type LowCardinality(String),
    service String,
    environment LowCardinality(String),
    user_id String,
    session_id String,
    model String,
    usage Map(LowCardinality(String), UInt64),
    cost Map(LowCardinality(String), Decimal(18, 12)),
    metadata_names Array(String),
    metadata_values Array(String),
    INDEX by_trace trace_id TYPE bloom_filter GRANULARITY 1,
    INDEX by_user user_id TYPE bloom_filter GRANULARITY 1,
    INDEX by_metadata_name metadata_names TYPE bloom_filter GRANULARITY 1
  )
  ENGINE = ReplacingMergeTree
  PARTITION BY toYYYYMM(start_time)
  PRIMARY KEY (project_id, toStartOfMinute(start_time), xxHash32(trace_id))
  ORDER BY (project_id, toStartOfMinute(start_time), xxHash32(trace_id), span_id, start_time)`

const PROJECT = 'bench'
const METADATA_LABELS = ['tenant', 'business_type', 'business_path', 'agent', 'step'] as const
const COLUMNS = {
  user: 'user_id',
  session: 'session_id',
  model: 'model',
  service: 'service',
  environment: 'environment',
}

export type BaselineDimension = (typeof METADATA_LABELS)[number] | keyof typeof COLUMNS | `tag.${string}`

/** Copies spanledger's `steps` view, which may be named with its database, into the baseline's table. */
export function fillBaselineSql(stepsView = 'steps'): string {
  return `
    INSERT INTO ${BASELINE_TABLE}
    WITH
      input_tokens + cache_read_tokens + cache_write_tokens + output_tokens AS all_tokens,
      mapFilter(
        (key, value) -> value != '',
        mapConcat(map(${METADATA_LABELS.map((label) => `'${label}', toString(${label})`).join(', ')}), tags)
      ) AS metadata
    SELECT
      '${PROJECT}', start_time, start_time + toIntervalMillisecond(duration_ms), trace_id, span_id, parent_span_id,
      name, kind, service, environment, user, session, model,
      mapFilter((key, value) -> value > 0, CAST(map(
        'input', input_tokens, 'input_cache_read', cache_read_tokens, 'input_cache_creation', cache_write_tokens,
        'output', output_tokens, 'total', all_tokens
      ), 'Map(String, UInt64)')),
      mapFilter((key, value) -> value > 0, CAST(map(
        'input', input_cost_usd, 'input_cache_read', cache_read_cost_usd, 'input_cache_creation', cache_write_cost_usd,
        'output', output_cost_usd, 'other', other_cost_usd, 'total', cost_usd
      ), 'Map(String, Decimal(18, 12))')),
      mapKeys(metadata), mapValues(metadata)
    FROM ${stepsView}`
}

const quoted = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`
const instant = (ms: number): string => `fromUnixTimestamp64Milli(toInt64(${ms}), 'UTC')`

function expressionFor(dimension: BaselineDimension): string {
  if (dimension in COLUMNS) return COLUMNS[dimension as keyof typeof COLUMNS]
  return `metadata_values[indexOf(metadata_names, ${quoted(dimension.replace(/^tag\./, ''))})]`
}

/** Rows of `label` and `cost_usd` (a decimal string), dearest first, between two times in epoch milliseconds. */
export function baselineCostSql(dimension: BaselineDimension, from: number, to: number): string {
  return `
    SELECT ${expressionFor(dimension)} AS label, toString(sum(cost['total'])) AS cost_usd
    FROM ${BASELINE_TABLE}
    WHERE project_id = '${PROJECT}' AND start_time >= ${instant(from)} AND start_time < ${instant(to)}
    GROUP BY label
    ORDER BY sum(cost['total']) DESC, label`
}
