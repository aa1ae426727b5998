import { type SqlBool, sql } from 'kysely'
import { append } from '../../config/multimap.ts'
import { MINUTE_MS } from '../../schema/calendar.ts'
import { type Database, instant } from '../../schema/kysely.ts'
import { responseHashOf } from '../log/keys.ts'
import { overlap, responseIdOf } from '../settle/duplicates.ts'
import type { Step } from '../settle/step.ts'
import { around, minuteOf } from './strays.ts'

/**
 * The settled traces that may hold a copy of one of these calls. It errs towards too many, and reads
 * without FINAL for the same reason: settling them together decides.
 */
export async function tracesWithCopies(db: Database, calls: readonly Step[]): Promise<Set<string>> {
  const byOutput = new Map<number, Step[]>()
  const byResponse = new Map<number, Step[]>()
  for (const call of calls) {
    if (call.usage !== null) append(byOutput, call.usage.output, call)
    if (responseIdOf(call) !== '') append(byResponse, responseHashOf(responseIdOf(call)), call)
  }
  const minutes = [...around(calls.map(minuteOf))].sort((a, b) => a - b)
  const scopes = [...new Set(calls.map((call) => call.span.scope))]
  const output = sql<number>`output_tokens + claimed_output_tokens`
  const among = (values: Iterable<number>) => sql.raw(`(${[...values].join() || 'NULL'})`)

  const candidates = db
    .selectFrom('step_rows')
    .select(['trace_id', 'duration_ms', 'scope', 'service', 'stray', 'response_hash', output.as('output')])
    .select(sql<number>`toUnixTimestamp64Milli(start_time)`.as('start_ms'))
    .where('metered', '=', 1)
    .where('start_time', '>=', instant((minutes[0] as number) * MINUTE_MS))
    .where('start_time', '<', instant(((minutes.at(-1) as number) + 1) * MINUTE_MS))
    .where(sql<SqlBool>`toStartOfMinute(start_time) IN ${among(minutes.map((minute) => minute * 60))}`)
    .where('outcome', 'in', ['billed', 'duplicate'])
    .$if(!calls.some((call) => call.stray), (query) => query.where('stray', '=', 1))
    .where((where) =>
      where.or([
        sql<SqlBool>`response_hash IN ${among(byResponse.keys())}`,
        where.and([
          sql<SqlBool>`${output} IN ${among(byOutput.keys())}`,
          ...(scopes.length === 1 ? [where('scope', '!=', scopes[0] as string)] : []),
        ]),
      ]),
    )

  const traces = new Set<string>()
  for await (const row of candidates.stream()) {
    const timed = { startMs: row.start_ms, endMs: row.start_ms + row.duration_ms }
    const near = (call: Step): boolean =>
      (call.stray || row.stray === 1) && overlap(call.span, timed) && call.labels.service === row.service
    const sameId = byResponse.get(row.response_hash)?.some(near)
    if (sameId || byOutput.get(row.output)?.some((call) => call.span.scope !== row.scope && near(call))) {
      traces.add(row.trace_id)
    }
  }
  return traces
}
