import { deepStrictEqual } from 'node:assert'
import { formatUsd, parseUsd } from '../pricing/money.ts'
import { DAY_MS } from '../schema/calendar.ts'
import { openWarehouse, type WarehouseLocation } from '../schema/warehouse.ts'
import {
  BASELINE_TABLE,
  type BaselineDimension,
  baselineCostSql,
  CREATE_BASELINE,
  fillBaselineSql,
} from './baselines/query.ts'
import { between, type History } from './history.ts'
import { medianMs, millisecondsOf, ms, quantile, show, times } from './measure.ts'
import { serveSpanledger } from './processes.ts'
import { getText } from './traffic.ts'

interface Question {
  by: BaselineDimension
  days: number
  limit?: number
  /** Hours east of UTC. */
  offset?: number
}

const QUESTIONS: Question[] = [
  ...(['business_path', 'agent', 'step', 'tenant'] as const).flatMap((by) => [7, 28].map((days) => ({ by, days }))),
  { by: 'tenant', days: 7, limit: 50 },
  { by: 'tenant', days: 28, limit: 50 },
  { by: 'tag.user_tier', days: 7 },
  { by: 'user', days: 7, limit: 50 },
  { by: 'business_path', days: 7, offset: 8 },
]

const TURNS = 15

interface Timed {
  ms: number
  cost: string
}

/** Returns the baseline's time for a week by path. */
export async function benchReports(history: History, target: string[], location: WarehouseLocation): Promise<number> {
  const rangeOf = ({ days, offset = 0 }: Question): [number, number] => {
    const to = history.to - offset * 3_600_000
    return [to - days * DAY_MS, to]
  }
  const baseline = await timeBaseline(history, location, rangeOf)
  const server = await serveSpanledger(target)
  const asked = QUESTIONS.map((question, index) => {
    const { by, days, limit, offset } = question
    // A longer list each turn, or ClickHouse would remember which granules hold its rows.
    const pathOf = (turn: number): string =>
      `cost?by=${by}&${between(...rangeOf(question))}${limit ? `&limit=${limit + turn}` : ''}${offset ? `&tz=Etc/GMT-${offset}` : ''}`
    const name = `${by}, ${days} days${limit ? `, top ${limit}` : ''}${offset ? `, in UTC+${offset}` : ''}`
    return { name, pathOf, theirs: baseline[index] as Timed, taken: [] as number[] }
  })
  for (const { pathOf, theirs } of asked) {
    deepStrictEqual(sumOf(JSON.parse(await getText(server.url, pathOf(0))).rows), theirs.cost)
  }
  // In turns, so that a second of the server's background work does not fall on one question alone.
  for (let turn = 1; turn <= TURNS; turn++) {
    for (const { pathOf, taken } of asked) taken.push(await millisecondsOf(() => getText(server.url, pathOf(turn))))
  }
  const rows = asked.map(({ name, theirs, taken }) => {
    const ours = quantile(taken, 0.5)
    return [name, ms(theirs.ms), ms(ours), times(theirs.ms / ours)]
  })
  await server.stop()
  const title = `Reports at ${history.spans.toLocaleString('en-US')} spans and ${history.tenants.toLocaleString('en-US')} tenants`
  show(title, ['', 'Baseline', 'Through HTTP', 'Faster by'], rows)
  return (baseline[0] as Timed).ms
}

/** With the engine to itself, and no HTTP API in between. */
async function timeBaseline(
  history: History,
  location: WarehouseLocation,
  rangeOf: (question: Question) => [number, number],
): Promise<Timed[]> {
  const { engine } = await openWarehouse(location)
  const tables = await engine.query<{ table: string; bytes: number }>(
    `SELECT table, toFloat64(sum(bytes_on_disk)) AS bytes FROM system.parts
     WHERE active AND database = currentDatabase() AND table != '${BASELINE_TABLE}' GROUP BY table ORDER BY bytes DESC`,
  )
  const perSpan = (bytes: number): string => (bytes / history.spans).toFixed(1)
  const total = tables.reduce((sum, { bytes }) => sum + bytes, 0)
  show(
    'Disk',
    ['', 'Bytes a span'],
    [...tables.slice(0, 5).map(({ table, bytes }) => [table, perSpan(bytes)]), ['all tables', perSpan(total)]],
  )

  const filled = await engine.query(
    `SELECT 1 FROM system.tables WHERE database = currentDatabase() AND name = '${BASELINE_TABLE}'`,
  )
  if (filled.length === 0) {
    await engine.command(CREATE_BASELINE)
    await engine.command(fillBaselineSql())
    await engine.command(`OPTIMIZE TABLE ${BASELINE_TABLE} FINAL`)
  }
  await engine.command('SYSTEM STOP MERGES')
  const timed: Timed[] = []
  for (const question of QUESTIONS) {
    const query = `${baselineCostSql(question.by, ...rangeOf(question))}${question.limit ? ` LIMIT ${question.limit}` : ''}`
    timed.push({ cost: sumOf(await engine.query(query)), ms: await medianMs(() => engine.query(query), 5) })
  }
  await engine.command('SYSTEM START MERGES')
  await engine.close()
  return timed
}

function sumOf(rows: readonly { cost_usd: string }[]): string {
  return formatUsd(rows.reduce((total, row) => total + parseUsd(row.cost_usd), 0n))
}
