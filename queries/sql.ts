import pLimit from 'p-limit'
import { messageOf, UserError } from '../config/errors.ts'
import type { Warehouse } from '../schema/warehouse.ts'
import { displayCount } from '../text/words.ts'
import { checkedSelect, SYNTAX_ERROR } from './sql-check.ts'

export interface SqlColumn {
  name: string
  type: string
}

export interface SqlResult {
  columns: SqlColumn[]
  rows: Record<string, unknown>[]
}

const MAX_ROWS = 100_000
const MAX_RESULT_MIB = 64
const MAX_MEMORY_MIB = 1024
const WIDE_INTEGER = /^((Nullable|LowCardinality)\()*U?Int(64|128|256)\)*$/

const TIMEOUT_EXCEEDED = '159'
const TOO_SLOW = '160'
const MEMORY_LIMIT_EXCEEDED = '241'

/** The other connections stay free for reports and the worker. */
const fewAtOnce = pLimit(2)

/** Runs one SELECT of an admin's own. */
export function runSql(warehouse: Warehouse, text: string, seconds: number): Promise<SqlResult> {
  // In the statement: a client's settings would stay on the pooled connection.
  const settings = `SETTINGS readonly = 1, allow_introspection_functions = 0, max_execution_time = ${seconds},
    max_memory_usage = ${MAX_MEMORY_MIB * 2 ** 20}, output_format_json_quote_denormals = 1`
  return fewAtOnce(async () => {
    const select = await checkedSelect(warehouse, text)
    const described = await warehouse.engine.query<SqlColumn>(`DESCRIBE (SELECT * FROM (${select})) ${settings}`)
    const columns = described.map(({ name, type }) => ({ name, type }))
    const wide = columns.map(({ type }) => WIDE_INTEGER.test(type))
    const rows = (await readRows(warehouse, select, settings)).map((cells) =>
      Object.fromEntries(columns.map(({ name }, at) => [name, wide[at] ? narrowed(cells[at]) : cells[at]])),
    )
    return { columns, rows }
  }).catch((error) => {
    throw explained(error, text, seconds)
  })
}

/**
 * ClickHouse writes the rows as JSON inside a scalar subquery. So the limit is on the bytes that we will hold,
 * and a failure comes before any output, which the embedded engine would leave on the connection.
 */
async function readRows({ engine }: Warehouse, select: string, settings: string): Promise<unknown[][]> {
  const [answer] = await engine.query<{ lines: string | null }>(
    `SELECT (
       SELECT if(
         count() > ${MAX_ROWS} OR sum(length(__line)) > ${MAX_RESULT_MIB * 2 ** 20},
         NULL,
         arrayStringConcat(arraySort((line, at) -> at, groupArray(__line), groupArray(__at)), ',')
       )
       FROM (
         SELECT formatRowNoNewline('JSONCompactEachRow', *) AS __line, row_number() OVER () AS __at
         FROM (SELECT * FROM (${select}) LIMIT ${MAX_ROWS + 1})
       )
     ) AS lines ${settings}, output_format_json_quote_64bit_integers = 1`,
  )
  if (typeof answer?.lines === 'string') return JSON.parse(`[${answer.lines}]`)
  throw new UserError(
    `The result is over the limit of ${displayCount(MAX_ROWS)} rows or ${MAX_RESULT_MIB} MiB. Add a WHERE or a LIMIT.`,
  )
}

/** A number where one is exact, else the digits. */
function narrowed(digits: unknown): unknown {
  return typeof digits === 'string' && Number.isSafeInteger(Number(digits)) ? Number(digits) : digits
}

/** What ClickHouse refuses is the statement's fault. */
function explained(error: unknown, text: string, seconds: number): unknown {
  const { code = '' } = error as { code?: string }
  if (!/^\d+$/.test(code)) return error
  if (code === TIMEOUT_EXCEEDED || code === TOO_SLOW) {
    return new UserError(`The query was stopped at its limit of ${seconds} s. Narrow it, or raise --timeout.`)
  }
  if (code === MEMORY_LIMIT_EXCEEDED) {
    return new UserError(`The query needs more than its ${MAX_MEMORY_MIB} MiB of memory. Narrow it by start_time.`)
  }
  // The tails quote our own wrapping, or ClickHouse's plan.
  const cause = messageOf(error).replace(/[.:\s]*(In scope SELECT formatQuery|while executing 'FUNCTION).*/s, '')
  const [, position] = (code === SYNTAX_ERROR && /^Syntax error: failed at position (\d+)/.exec(cause)) || []
  return new UserError(position ? syntaxError(text, Number(position)) : cause.trim().slice(0, 1000))
}

/** ClickHouse counts bytes from 1, and goes on to list every token that could follow. */
function syntaxError(text: string, position: number): string {
  const before = Buffer.from(text).toString('utf8', 0, position - 1)
  const [near] = text.slice(before.length, before.length + 60).split('\n')
  return `Syntax error on line ${before.split('\n').length}, at ${near ? `"${near}"` : 'the end'}.`
}
