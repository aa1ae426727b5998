import './overview.css'
import type { ReactNode } from 'react'
import { api, useAnswer } from '../../kit/api.ts'
import { Label } from '../../kit/cells.tsx'
import { COST_PARTS } from '../../kit/colours.ts'
import { DownloadButton, Segmented } from '../../kit/controls.tsx'
import { saveResponse } from '../../kit/download.ts'
import { FilterBar } from '../../kit/filter-bar.tsx'
import { displayMonth } from '../../kit/format.ts'
import { Card, PageHeader } from '../../kit/layout.tsx'
import { NoCost } from '../../kit/no-cost.tsx'
import { PeriodPicker, periodChanges, usePeriodFacts } from '../../kit/period-picker.tsx'
import { useScope } from '../../kit/scope.ts'
import { QueryBoundary } from '../../kit/states.tsx'
import { Table } from '../../kit/table.tsx'
import { TrendChart } from '../../kit/trend-chart.tsx'
import { useUrlParam, useUrlState } from '../../kit/url-state.ts'
import { costColumns, lineColours, useWholeDownload } from '../explore/cost-columns.tsx'
import { type Breakdown, type Line, linesOf } from '../explore/lines.ts'
import { useTotals } from '../explore/totals.tsx'
import { useExploreHref } from '../explore/view.ts'
import { ExplanationCard } from './explanation.tsx'
import { FlowCard } from './flow.tsx'
import { Headline } from './headline.tsx'
import { RANKED_OPTIONS } from './ranked.ts'

export function OverviewPage(): ReactNode {
  const totals = useTotals()
  const hasCost = totals.data?.data_days === undefined && !totals.isError
  return (
    <>
      <PageHeader title="Overview">
        <FilterBar />
        <PeriodPicker />
        {hasCost && <MonthDownload />}
      </PageHeader>
      <QueryBoundary
        query={totals}
        height={104}
        empty={({ data_days }) => data_days !== undefined && <NoCost days={data_days} />}
      >
        {(answer) => <Headline totals={answer} />}
      </QueryBoundary>
      {hasCost && (
        <>
          <ExplanationCard />
          <div className="columns">
            <WeeklyTrend />
            <FlowCard />
          </div>
          <Paths />
        </>
      )}
    </>
  )
}

/** Of the month in which the period ends, or of this one while the period is under way. */
function MonthDownload(): ReactNode {
  const month = usePeriodFacts().data?.month
  const save = async (): Promise<void> =>
    saveResponse(await api.export.$get({ query: { period: month, format: 'csv' } }))
  return (
    month && (
      <DownloadButton save={save} title="Download the whole month's billing breakdown">
        {displayMonth(month)} CSV
      </DownloadButton>
    )
  )
}

function WeeklyTrend(): ReactNode {
  const { update } = useUrlState()
  const { where, tz } = useScope()
  const exploreHref = useExploreHref()
  const [by, setBy] = useUrlParam(
    'stack',
    'business_path',
    RANKED_OPTIONS.map(({ value }) => value),
  )
  const weeks = usePeriodFacts().data?.weeks
  const trend = useAnswer(
    api.trend,
    { query: { ...weeks, tz, where, by, unit: 'week', top: '6' } },
    { enabled: !!weeks },
  )
  return (
    <Card
      title="Weekly trend"
      actions={<Segmented label="Stack by" value={by} options={RANKED_OPTIONS} onChange={setBy} />}
    >
      <QueryBoundary query={trend} height={320}>
        {(answer) => (
          <TrendChart
            trend={answer}
            height={236}
            hrefOfValue={(value) => exploreHref(answer.by, value)}
            onBucket={({ ends }) => update(periodChanges(ends))}
          />
        )}
      </QueryBoundary>
    </Card>
  )
}

function Paths(): ReactNode {
  const paths = useAnswer(api.breakdown, { query: { ...useScope(), by: 'business_path' } })
  return (
    <Card title="Cost per business path" flush>
      <QueryBoundary query={paths}>{(answer) => <PathTable answer={answer} />}</QueryBoundary>
    </Card>
  )
}

function PathTable({ answer }: { answer: Breakdown }): ReactNode {
  const exploreHref = useExploreHref()
  const whole = useWholeDownload(answer)
  const lines = linesOf(answer.rows)
  const colourOfLine = lineColours(answer)
  const path = {
    key: 'business_path',
    header: 'Business path',
    value: (line: Line) => line.label,
    cell: (line: Line) => <Label value={line.label} colour={colourOfLine(line)} />,
  }
  const split = new Set<string>(COST_PARTS.map(({ key }) => key))
  const figures = costColumns({ lines, total: answer.total, colourOfLine })
  return (
    <Table
      name="Cost per business path"
      rows={lines}
      columns={[path, ...figures.map((column) => (split.has(column.key) ? { ...column, csvOnly: true } : column))]}
      rowKey={({ key }) => key}
      defaultSort="-cost_usd"
      href={({ label }) => exploreHref('business_path', label)}
      {...whole}
    />
  )
}
