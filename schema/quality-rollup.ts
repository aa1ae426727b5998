import { type SelectQueryBuilder, type SqlBool, sql } from 'kysely'
import { type Database, instant } from './kysely.ts'
import type { Usd } from './measures.ts'
import { ROLLUP_SETTINGS, type Rollup, type RollupJob } from './rollup.ts'
import type { Outcome, PriceStatus, Tables } from './tables.ts'

const COLUMNS = [
  'service',
  'scope',
  'model',
  'sent_model',
  'provider',
  'tier',
  'outcome',
  'price_status',
  'tool_price_id',
  'missing_fees',
  'orphan',
] as const
/** The labels whose absence is reported. */
export const EXPECTED_LABELS = ['tenant', 'business_type', 'agent'] as const
export type ExpectedLabel = (typeof EXPECTED_LABELS)[number]

/** OpenAI and Anthropic cache no shorter prompt. */
const CACHEABLE_TOKENS = 1024

const prompt = sql`toUInt64(source.input_tokens) + source.cache_read_tokens + source.cache_write_tokens`
// Libraries round their costs, so a cost is disputed only when it is out by over 1% and a millionth of a dollar.
const disputed = sql`source.reported_cost_usd > 0 AND source.price_status = 'priced' AND source.tool_price_id = ''
  AND abs(toFloat64(source.reported_cost_usd - source.cost_usd)) > greatest(toFloat64(source.cost_usd) / 100, 1e-6)`

const MEASURES = {
  spans: sql`count()`,
  calls: sql`sum(source.calls)`,
  tokens: sql`sum(${prompt} + source.output_tokens)`,
  cached_tokens: sql`sum(source.cache_read_tokens) + sum(source.cache_write_tokens)`,
  long_calls: sql`countIf(${prompt} >= ${CACHEABLE_TOKENS})`,
  disputed_calls: sql`countIf(${disputed})`,
  disputed_reported_usd: sql`sumIf(source.reported_cost_usd, ${disputed})`,
  disputed_cost_usd: sql`sumIf(source.cost_usd, ${disputed})`,
  claimed_cost_usd: sql`sum(source.claimed_cost_usd)`,
  cost_usd: sql`sum(source.cost_usd)`,
}

export const QUALITY_KEYS = [...COLUMNS, ...EXPECTED_LABELS.map((label) => `no_${label}` as const)]
export const QUALITY_MEASURES = Object.keys(MEASURES) as (keyof typeof MEASURES)[]

/** The migration that creates `quality_rollup` explains the columns. */
export type QualityRow = Record<Exclude<(typeof COLUMNS)[number], 'orphan'> | 'day', string> &
  Record<`no_${ExpectedLabel}` | 'orphan', 0 | 1> & {
    [Name in keyof typeof MEASURES]: Name extends `${string}_usd` ? Usd : number
  } & {
    outcome: Outcome
    price_status: PriceStatus
  }

/** The rollup's rows, straight from steps; the table is aliased `source`. */
export function qualityOfSteps(
  db: Database,
): SelectQueryBuilder<Tables & { source: Tables['steps'] }, 'source', QualityRow> {
  const rows = db
    .selectFrom('steps as source')
    .select(['day', ...COLUMNS])
    .select(EXPECTED_LABELS.map((label) => sql`${sql.ref(label)} = ''`.as(`no_${label}`)))
    .select(QUALITY_MEASURES.map((name) => MEASURES[name].as(name)))
    .where('metered', '=', 1)
    .groupBy(['day', ...QUALITY_KEYS].map((key) => sql.ref(key)))
  return rows as unknown as ReturnType<typeof qualityOfSteps>
}

export const QUALITY_ROLLUP: Rollup = {
  table: 'quality_rollup',
  async write(db: Database, { from, to, version }: RollupJob): Promise<void> {
    const rows = qualityOfSteps(db)
      .select(sql.val(version).as('rollup_version'))
      .where(sql<SqlBool>`source.start_time >= ${instant(from)} AND source.start_time < ${instant(to)}`)
      .modifyEnd(ROLLUP_SETTINGS)
    const columns = ['day', ...QUALITY_KEYS, ...QUALITY_MEASURES, 'version'].map((name) => sql.ref(name))
    await sql`INSERT INTO quality_rollup (${sql.join(columns)}) ${rows}`.execute(db)
  },
}
