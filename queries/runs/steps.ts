import { sql } from 'kysely'
import { UserError } from '../../config/errors.ts'
import { formatUsd, parseUsd } from '../../pricing/money.ts'
import type { Database } from '../../schema/kysely.ts'
import { COUNT_MEASURES, SUMMED_MEASURES, type Sums } from '../../schema/measures.ts'
import type { StepRow } from '../../schema/tables.ts'
import { displayCount } from '../../text/words.ts'
import { type Found, notFound } from './find.ts'

const MAX_SPANS = 100_000

const COLUMNS = [
  'trace_id',
  'span_id',
  'parent_span_id',
  'duration_ms',
  'name',
  'kind',
  'failed',
  'run',
  'route',
  'session',
  'business_path',
  'business_type',
  'agent',
  'tenant',
  'step',
  'step_index',
  'tool',
  'model',
  'provider',
  'outcome',
  'billed_trace_id',
  'billed_span_id',
  'price_status',
  'price_id',
  'tool_price_id',
  'usage_parts',
  'cost_usd',
  'claimed_cost_usd',
  'summed_calls',
  'tool_calls',
  'context_window',
  'finish_reason',
  'first_token_ms',
  'input_hash',
  'output_bytes',
  'details',
] as const

export type RunStep = Pick<StepRow, (typeof COLUMNS)[number]> & Sums & { start_ms: number }

/** In the order in which they start. Never empty. */
export async function readSteps(db: Database, found: Found): Promise<RunStep[]> {
  const steps = await db
    .selectFrom('steps as source')
    .select([...COLUMNS, ...SUMMED_MEASURES, sql<number>`toUnixTimestamp64Milli(start_time)`.as('start_ms')])
    .where(found.steps)
    .orderBy(sql`start_time, toUInt32OrZero(step_index), calls DESC, trace_id, span_id`)
    .limit(MAX_SPANS + 1)
    .execute()
  if (steps.length === 0) notFound(found.id)
  if (steps.length <= MAX_SPANS) return steps
  throw new UserError(
    `This ${found.kind} has more than ${displayCount(MAX_SPANS)} spans. Open a run or a trace of it, or see its cost with spanledger report.`,
    'too_large',
  )
}

export function sumsOf(steps: readonly RunStep[]): Sums {
  const billed = steps.filter(({ outcome }) => outcome === 'billed')
  const sums = [...SUMMED_MEASURES, 'cost_usd' as const].map((name) =>
    (COUNT_MEASURES as readonly string[]).includes(name)
      ? [name, billed.reduce((sum, step) => sum + (step[name] as number), 0)]
      : [name, formatUsd(billed.reduce((sum, step) => sum + parseUsd(step[name]), 0n))],
  )
  return Object.fromEntries(sums)
}

export function promptTokensOf(sums: Sums): number {
  return sums.input_tokens + sums.cache_read_tokens + sums.cache_write_tokens
}

/** How many times the span itself ran a tool or a retrieval. */
export function toolRunsOf({ tool_calls, kind }: RunStep): number {
  return Math.max(tool_calls, Number(kind === 'retrieval'))
}

export function toolOf(step: RunStep): string {
  return step.tool_calls > 0 ? step.tool : step.kind === 'retrieval' ? step.step : ''
}

/** Another record of a call repeats its failure. */
export function isError({ failed, outcome }: RunStep): boolean {
  return failed === 1 && outcome !== 'duplicate' && outcome !== 'wrapper'
}
