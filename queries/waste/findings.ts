import { type SqlBool, sql } from 'kysely'
import { isoTime } from '../../schema/calendar.ts'
import type { Database } from '../../schema/kysely.ts'
import type { Usd } from '../../schema/measures.ts'
import { named, over, type Rows, rowsOf } from '../../schema/rows.ts'
import { displayUsd } from '../../text/money.ts'
import { usdOf } from '../runs/answer.ts'
import { nameRuns, PLACE, type RunPlace } from '../runs/names.ts'
import { type Member, memberOf } from './baselines.ts'
import type { Detector, Judged } from './detector.ts'
import { DETECTORS, WASTE_KINDS, type WasteKind } from './detectors/index.ts'
import { JUDGED_FIELDS, type Taught } from './judge.ts'

export interface Finding extends Member {
  kind: WasteKind
  run: string
  tenant: string | null
  start_time: string
  /** An estimate. */
  wasted_usd: Usd
  /** The part of it that the agent's supervisor paid. */
  knock_on_usd: Usd
  run_cost_usd: Usd
  /** The agent's model has no price, so neither has the waste. */
  unpriced: boolean
  evidence: string
  fix: string
  /** The run's page. */
  link: string
}

/** One kind of waste in one agent, over all its findings. */
export interface Cause extends Member {
  kind: WasteKind
  findings: number
  wasted_usd: Usd
  /** Its dearest finding. */
  example: Finding
}

type StoredWork = Omit<Judged, 'extra'> & { extra: [string, number, number, number, number, number][] }

interface Row extends RunPlace {
  /** In the order of `JUDGED_FIELDS`. */
  judged: unknown[]
  member: string
  kind: WasteKind
  baseline: number
  picodollars: [wasted: string, knockOn: string, run: string, cause: string]
  position: number
  place_in_cause: number
  cause_findings: number
  all_runs: number
}

const SHOWN = ['judged', 'member', 'baseline', 'duration_ms', 'kind']

const SETTINGS = sql`SETTINGS max_bytes_before_external_group_by = 500000000, max_bytes_before_external_sort = 300000000`

/** The causes, and a page of the findings, dearest first. One pass gives both, so they always agree. */
export async function readFindings(
  db: Database,
  findings: Rows,
  taught: readonly Taught[],
  { limit, offset }: { limit: number; offset: number },
): Promise<{ runs: number; causes: Cause[]; findings: Finding[] }> {
  const order = 'ORDER BY wasted DESC, run_key, member, kind'
  const cause = `OVER (PARTITION BY kind, baseline ${order} ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)`
  const ranked = findings.select(['run_key', 'start_time', 'run_cost', 'wasted', 'knock_on', ...SHOWN]).select(
    named({
      position: `row_number() OVER (${order})`,
      place_in_cause: `row_number() ${cause}`,
      cause_findings: `count() ${cause}`,
      cause_wasted: `sum(toInt128(wasted)) ${cause}`,
      all_runs: 'uniqExact(run_key) OVER ()',
    }),
  )
  const rows = await rowsOf<Row>(
    over(db, ranked)
      .select([...PLACE, ...SHOWN, 'position', 'place_in_cause', 'cause_findings', 'all_runs'])
      .select(
        named({ picodollars: '[toString(wasted), toString(knock_on), toString(run_cost), toString(cause_wasted)]' }),
      )
      // Not OR and BETWEEN: to simplify those, ClickHouse hashes the whole query for each operand.
      .where(sql<SqlBool>`if(place_in_cause = 1, 1, position = clamp(position, ${offset + 1}, ${offset + limit}))`)
      .orderBy('position')
      .modifyEnd(SETTINGS),
  )
  const nameOf = await nameRuns(db, rows, ['tenant'])
  const found = rows.map((row) => {
    const { run, tenant } = nameOf(row)
    return { row, finding: present(row, run, tenant, taught) }
  })
  return {
    runs: rows[0]?.all_runs ?? 0,
    causes: found
      .filter(({ row }) => row.place_in_cause === 1)
      .map(({ row, finding }) => ({
        kind: row.kind,
        ...memberOf(row.member),
        findings: row.cause_findings,
        wasted_usd: usdOf(row.picodollars[3]),
        example: finding,
      })),
    findings: found
      .filter(({ row }) => row.position > offset && row.position <= offset + limit)
      .map(({ finding }) => finding),
  }
}

function present(row: Row, run: string, tenant: string | null, taught: readonly Taught[]): Finding {
  const index = WASTE_KINDS.indexOf(row.kind)
  const { explain, fix } = DETECTORS[index] as Detector
  const [wasted_usd, knock_on_usd, run_cost_usd] = row.picodollars.map(usdOf) as [Usd, Usd, Usd]
  const work = Object.fromEntries(JUDGED_FIELDS.map((name, field) => [name, row.judged[field]])) as StoredWork
  const extra = work.extra.map(([tool, times, , , carried_tokens]) => ({ tool, times, carried_tokens }))
  const knockOn = knock_on_usd === '0' ? '' : ` Its supervisor's prompts grew too, by ${displayUsd(knock_on_usd)}.`
  return {
    kind: row.kind,
    run,
    ...memberOf(row.member),
    tenant,
    start_time: isoTime(row.start_ms),
    wasted_usd,
    knock_on_usd,
    run_cost_usd,
    unpriced: work.input_rate === 0 && wasted_usd === '0',
    evidence: explain({ ...work, extra }, taught[row.baseline - 1]?.usual[index]) + knockOn,
    fix,
    link: `/runs/${encodeURIComponent(run)}`,
  }
}
