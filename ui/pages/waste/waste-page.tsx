import './waste.css'
import { CircleCheck, Hourglass, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { displayTime } from '../../../text/units.ts'
import { displayCount, displayPercent, plural } from '../../../text/words.ts'
import { api, useAnswer } from '../../kit/api.ts'
import { Label, Money } from '../../kit/cells.tsx'
import { LinkButton } from '../../kit/controls.tsx'
import { FilterBar } from '../../kit/filter-bar.tsx'
import { shareOf, titleOf } from '../../kit/format.ts'
import { Card, Notice, PageHeader, Stat, Stats } from '../../kit/layout.tsx'
import { NoCost } from '../../kit/no-cost.tsx'
import { PeriodPicker } from '../../kit/period-picker.tsx'
import { useScope } from '../../kit/scope.ts'
import { Empty, QueryBoundary } from '../../kit/states.tsx'
import { type Column, Table } from '../../kit/table.tsx'
import { useUrlState } from '../../kit/url-state.ts'
import { LeftOut } from '../runs/notices.tsx'
import { MOST_ROWS, PAGE_ROWS, Pager, sortedOnlyBy, useOffset } from '../runs/pager.tsx'
import { Baselines } from './baselines.tsx'
import { Causes, Fixes } from './causes.tsx'
import { type Finding, Kind, type Waste, Wasted } from './kinds.tsx'

export function WastePage(): ReactNode {
  const { params, hrefWith } = useUrlState()
  const query = { ...useScope(), kind: params.get('kind') || undefined }
  const waste = useAnswer(api.waste, { query: { ...query, limit: String(PAGE_ROWS), offset: useOffset(query) } })
  const allRows = async (): Promise<Finding[]> =>
    ((await (await api.waste.$get({ query: { ...query, limit: MOST_ROWS } })).json()) as Waste).findings
  return (
    <>
      <PageHeader
        title="Waste"
        description="Runs that cost more than their baseline, often with no error to show for it."
      >
        {query.kind && (
          <LinkButton icon={X} href={hrefWith({ kind: undefined, offset: undefined })}>
            <span className="visually-hidden">Remove the filter </span>
            {titleOf(query.kind)}
          </LinkButton>
        )}
        <FilterBar />
        <PeriodPicker />
      </PageHeader>
      <QueryBoundary
        query={waste}
        height={600}
        empty={({ data_days }) => data_days !== undefined && <NoCost days={data_days} />}
      >
        {(answer) => (
          <>
            {answer.total.findings === 0 ? (
              <NoFindings {...answer} />
            ) : (
              <>
                <Headline {...answer} />
                <Fixes {...answer} />
                <Causes {...answer} />
                <Card
                  title="Findings"
                  description="Dearest first. The amounts are estimates, and no dollar is in two of them."
                  flush
                >
                  <Table
                    name="Findings"
                    rows={answer.findings}
                    columns={sortedOnlyBy([], columnsOf(answer))}
                    rowKey={({ run, kind, business_path, agent }) => JSON.stringify([run, kind, business_path, agent])}
                    href={({ link }) => link}
                    allRows={allRows}
                    footer={<Pager total={answer.total.findings} noun="finding" />}
                  />
                </Card>
              </>
            )}
            {answer.notes.map((note) => (
              <Notice key={note}>{note}</Notice>
            ))}
            <LeftOut unpricedCalls={answer.total.unpriced_calls} expiredDays={answer.expired_days} />
            <Baselines {...answer} />
          </>
        )}
      </QueryBoundary>
    </>
  )
}

function NoFindings({ baselines }: Waste): ReactNode {
  return (
    <Card>
      {baselines.length > 0 ? (
        <Empty icon={CircleCheck} title="No run departs from its baseline" />
      ) : (
        <Empty icon={Hourglass} title="There is too little history to judge these runs" />
      )}
    </Card>
  )
}

function Headline({ total, causes, baselines, unjudged }: Waste): ReactNode {
  const share = shareOf(total.wasted_usd, total.cost_usd)
  return (
    <Stats>
      <Stat
        label="Wasted"
        hint={
          share > 0 && share <= 1 ? (
            <>
              {displayPercent(share)} of <Money usd={total.cost_usd} /> spent
            </>
          ) : (
            'An estimate'
          )
        }
      >
        <Money usd={total.wasted_usd} />
      </Stat>
      <Stat label="A week at this rate" hint={`From ${plural(causes.length, 'cause')}`}>
        <Money usd={total.weekly_usd} />
      </Stat>
      <Stat label="Runs with waste" hint={plural(total.findings, 'finding')}>
        {displayCount(total.runs)}
      </Stat>
      <Stat
        label="Agents judged"
        hint={unjudged.length > 0 ? `${displayCount(unjudged.length)} with too little history` : 'All of them'}
      >
        {displayCount(baselines.length)}
      </Stat>
    </Stats>
  )
}

function columnsOf({ timezone }: Waste): Column<Finding>[] {
  const saved = (['business_path', 'tenant', 'knock_on_usd', 'run_cost_usd', 'fix'] as const).map((key) => ({
    key,
    header: key,
    value: (finding: Finding) => finding[key],
    csvOnly: true,
  }))
  return [
    {
      key: 'run',
      header: 'Run',
      width: 200,
      value: ({ run }) => run,
      cell: ({ run, start_time }) => <span title={`${run}, ${displayTime(start_time, timezone)}`}>{run}</span>,
    },
    { key: 'start_time', header: 'Started', value: ({ start_time }) => start_time, csvOnly: true },
    { key: 'kind', header: 'Cause', width: 170, value: ({ kind }) => kind, cell: ({ kind }) => <Kind kind={kind} /> },
    {
      key: 'agent',
      header: 'Agent',
      width: 120,
      value: ({ agent }) => agent,
      cell: ({ agent }) => <Label value={agent} />,
    },
    { key: 'evidence', header: 'Evidence', value: ({ evidence }) => evidence },
    {
      key: 'wasted_usd',
      header: 'Wasted',
      numeric: true,
      value: ({ wasted_usd }) => wasted_usd,
      cell: ({ wasted_usd, unpriced }) => <Wasted usd={wasted_usd} unpriced={unpriced} />,
    },
    ...saved,
  ]
}
