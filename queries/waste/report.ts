import { type SqlBool, sql } from 'kysely'
import { divideRounded, formatUsd, parseUsd } from '../../pricing/money.ts'
import { DAY_MS, dayOf, type Range } from '../../schema/calendar.ts'
import { within } from '../../schema/kysely.ts'
import type { Sums, Usd } from '../../schema/measures.ts'
import { named, over, type Rows } from '../../schema/rows.ts'
import { RUN_COLUMNS, runFeatures, WORK_COLUMNS } from '../../schema/run-features.ts'
import type { QueryContext } from '../context.ts'
import { type Filter, filtersSql } from '../filters.ts'
import type { Period } from '../period.ts'
import { type PeriodAnswer, periodAnswer } from '../runs/answer.ts'
import type { Found } from '../runs/find.ts'
import { planRuns, type RunPlan, runsOf } from '../runs/source.ts'
import { sumCost } from '../sum-cost.ts'
import { type Baseline, type BaselineSource, learnBaselines, type Member } from './baselines.ts'
import { DETECTORS, type WasteKind } from './detectors/index.ts'
import { type Cause, type Finding, readFindings } from './findings.ts'
import { findingsOf, type Taught } from './judge.ts'
import { median } from './statistics.ts'

export interface WasteRequest {
  period: Period
  where: Filter[]
  /** Empty for all. */
  kinds: WasteKind[]
  run: Found | undefined
  limit: number
  offset: number
}

export interface BaselineRow extends Member {
  source: BaselineSource
  runs: number
  first_day: string
  last_day: string
  /** Medians. */
  cycles: number
  prompt_tokens: number
  cost_usd: Usd
}

export interface WasteReport extends PeriodAnswer {
  /** Over all findings, shown or not. `cost_usd` is the whole spend that matches the filters. */
  total: { findings: number; runs: number; wasted_usd: Usd; weekly_usd: Usd; cost_usd: Usd; unpriced_calls: number }
  /** Dearest first. `weekly_usd` is the waste of seven days at the period's rate. */
  causes: (Cause & { weekly_usd: Usd })[]
  findings: Finding[]
  baselines: BaselineRow[]
  /** Agents with too little history, in which nothing is flagged. */
  unjudged: (Member & { runs: number; cost_usd: Usd })[]
  notes: string[]
}

type Spend = Member & Sums

const NOTHING = { runs: 0, causes: [], findings: [] }

export async function wasteReport(context: QueryContext, request: WasteRequest): Promise<WasteReport> {
  const { period, where, run } = request
  const { timezone } = period
  const spending = readSpending(context, request)
  const [{ plan, range, agents, spent }, { of, notes }] = await Promise.all([
    spending,
    learnBaselines(context, period, async () => (await spending).agents),
  ])
  const judged = agents.map((agent) => ({ agent, baseline: of(agent) }))

  const taught = judged.flatMap(({ agent, baseline: { runs, spread, habit } }): Taught[] => {
    const lesson = { runs, spread, habit, period: agent }
    return runs[0]
      ? [{ memberKey: runs[0].member_key, lesson, usual: DETECTORS.map(({ learn }) => learn(lesson)) }]
      : []
  })
  const runs = run
    ? over(context.db, runFeatures(context.db, run.steps)).where(within([period]))
    : runsOf(context, plan, [...RUN_COLUMNS, ...WORK_COLUMNS], {
        where: where.filter((filter) => !isOnAgent(filter)),
        timezone,
      })
  const found =
    taught.length === 0
      ? NOTHING
      : await readFindings(context.db, asked(context, findingsOf(context.db, runs, taught), request), taught, request)

  const weekly = weeklyRate(range, context.now)
  const wasted = sumUsd(found.causes.map((cause) => cause.wasted_usd))
  const unjudged = judged.filter(({ baseline }) => baseline.runs.length === 0)
  const tooFew = `Too little history to judge ${unjudged.length} of ${agents.length} agents: each needs ${context.settings.waste.min_runs} runs, or a pinned baseline.`
  return {
    ...(await periodAnswer(context, period, plan, spent.length === 0)),
    total: {
      findings: found.causes.reduce((sum, cause) => sum + cause.findings, 0),
      runs: found.runs,
      wasted_usd: wasted,
      weekly_usd: weekly(wasted),
      cost_usd: sumUsd(spent.map((row) => row.cost_usd)),
      unpriced_calls: spent.reduce((sum, row) => sum + row.unpriced_calls, 0),
    },
    causes: found.causes
      .map((cause) => ({ ...cause, weekly_usd: weekly(cause.wasted_usd) }))
      .sort((a, b) => Number(b.wasted_usd) - Number(a.wasted_usd)),
    findings: found.findings,
    baselines: judged
      .filter(({ baseline }) => baseline.runs.length > 0)
      .map(({ agent, baseline }) => describe(agent, baseline, timezone)),
    unjudged: unjudged.map(({ agent: { business_path, agent, cost_usd }, baseline }) => ({
      business_path,
      agent,
      runs: baseline.available,
      cost_usd,
    })),
    notes: unjudged.length > 0 ? [tooFew, ...notes] : notes,
  }
}

/** Of the days that have not expired: the agents that called a model, and the spend that matches the filters. */
async function readSpending(
  context: QueryContext,
  { period, where }: WasteRequest,
): Promise<{ plan: RunPlan; range: Range; agents: Spend[]; spent: Spend[] }> {
  const plan = await planRuns(context, period)
  const range = { from: Math.min(period.to, Math.max(period.from, plan.expired.at(-1)?.to ?? 0)), to: period.to }
  const spend = (filters: Filter[]): Promise<Spend[]> =>
    sumCost(context, { by: ['business_path', 'agent'], where: filters, range, timezone: period.timezone })
  const [everyone, filtered] = await Promise.all([spend([]), where.length > 0 ? spend(where) : undefined])
  return { plan, range, agents: everyone.filter(({ calls }) => calls > 0), spent: filtered ?? everyone }
}

/** These filters pick among the findings. The others pick whole runs. */
function isOnAgent({ dimension }: Filter): boolean {
  return dimension === 'business_path' || dimension === 'agent'
}

function asked({ db }: QueryContext, findings: Rows, { where, kinds, period }: WasteRequest): Rows {
  const labelled = findings.select(
    named({ business_path: 'JSONExtractString(member, 1)', agent: 'JSONExtractString(member, 2)' }),
  )
  const rows = over(db, labelled).where(filtersSql(where.filter(isOnAgent), period.timezone))
  return kinds.length === 0 ? rows : rows.where(sql<SqlBool>`kind IN (${sql.join(kinds)})`)
}

function sumUsd(amounts: readonly Usd[]): Usd {
  return formatUsd(amounts.reduce((sum, amount) => sum + parseUsd(amount), 0n))
}

/** Over the time that has passed, so that an unfinished week is not understated. */
function weeklyRate({ from, to }: Range, now: number): (amount: Usd) => Usd {
  const elapsed = Math.max(1, (now > from ? Math.min(to, now) : to) - from)
  // A week in which the clocks change is still one week.
  const span = Math.abs(elapsed - 7 * DAY_MS) === DAY_MS / 24 ? 7 * DAY_MS : elapsed
  return (amount) => formatUsd(divideRounded(parseUsd(amount) * BigInt(7 * DAY_MS), BigInt(span)))
}

function describe({ business_path, agent }: Member, { source, runs }: Baseline, timezone: string): BaselineRow {
  const starts = runs.map((run) => run.start_ms)
  return {
    business_path,
    agent,
    source,
    runs: runs.length,
    first_day: dayOf(Math.min(...starts), timezone),
    last_day: dayOf(Math.max(...starts), timezone),
    cycles: median(runs.map((run) => run.cycles)),
    prompt_tokens: median(runs.map((run) => run.prompt_tokens)),
    cost_usd: formatUsd(BigInt(median(runs.map((run) => run.cost)))),
  }
}
