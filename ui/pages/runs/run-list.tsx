import { GitCompareArrows } from 'lucide-react'
import type { ReactNode } from 'react'
import { displayDuration, displayTime } from '../../../text/units.ts'
import { type Answer, api, useAnswer } from '../../kit/api.ts'
import { Label, Money } from '../../kit/cells.tsx'
import { LinkButton, Select } from '../../kit/controls.tsx'
import { Badge, Card } from '../../kit/layout.tsx'
import { NoCost } from '../../kit/no-cost.tsx'
import { useScope } from '../../kit/scope.ts'
import { Empty, QueryBoundary } from '../../kit/states.tsx'
import { type Column, Table } from '../../kit/table.tsx'
import { useUrlParam, useUrlState } from '../../kit/url-state.ts'
import { Cost } from '../explore/totals.tsx'
import { compareHref, runHref } from './links.ts'
import { LeftOut } from './notices.tsx'
import { MOST_ROWS, PAGE_ROWS, Pager, sortedOnlyBy, useOffset } from './pager.tsx'

type List = Answer<typeof api.runs.$get>
type Row = List['runs'][number]

/** The columns that the server sorts by. */
const SORTS = {
  cost_usd: 'cost',
  steps: 'steps',
  duration_ms: 'duration',
  errors: 'errors',
  start_time: 'start',
} as const

const ONLY = [
  { value: 'all', label: 'All', least: {} },
  { value: 'errors', label: 'With errors', least: { min_errors: '1' } },
  { value: 'steps', label: '25 steps or more', least: { min_steps: '25' } },
  { value: 'slow', label: 'A minute or longer', least: { min_seconds: '60' } },
  { value: 'dear', label: '$1 or more', least: { min_cost: '1' } },
] as const

export function RunList({ group }: { group: List['group'] }): ReactNode {
  const { params, update } = useUrlState()
  const [sort] = useUrlParam('sort', '-cost_usd')
  const [only] = useUrlParam(
    'only',
    'all',
    ONLY.map(({ value }) => value),
  )
  const column = SORTS[sort.replace(/^-/, '') as keyof typeof SORTS]
  const query = {
    ...useScope(),
    ...ONLY.find(({ value }) => value === only)?.least,
    group,
    sort: column ?? 'cost',
    order: column && !sort.startsWith('-') ? ('asc' as const) : ('desc' as const),
  }
  const list = useAnswer(api.runs, { query: { ...query, limit: String(PAGE_ROWS), offset: useOffset(query) } })
  const allRows = async (): Promise<Row[]> =>
    ((await (await api.runs.$get({ query: { ...query, limit: MOST_ROWS } })).json()) as List).runs

  const picked = params.getAll('pick')
  const pick = (id: string): void =>
    update(
      { pick: picked.includes(id) ? picked.filter((other) => other !== id) : [...picked, id].slice(-2) },
      { replace: true },
    )
  const actions = (
    <>
      {picked[0] && (
        <LinkButton variant="primary" icon={GitCompareArrows} href={compareHref(picked[0], picked[1])}>
          {picked[1] ? 'Compare the two' : 'Compare with its baseline'}
        </LinkButton>
      )}
      <Select
        label="Show"
        value={only}
        options={ONLY}
        onChange={(value) => update({ only: value === 'all' ? undefined : value })}
      />
    </>
  )
  return (
    <QueryBoundary
      query={list}
      height={600}
      empty={({ data_days }) => data_days !== undefined && only === 'all' && <NoCost days={data_days} />}
    >
      {(answer) => {
        const name = answer.group === 'run' ? 'Runs' : 'Sessions'
        const idOf = (row: Row): string => (answer.group === 'session' && row.session) || row.run
        const lead = (row: Row): ReactNode => (
          <label className="pick">
            <input
              type="checkbox"
              aria-label={`Compare ${idOf(row)}`}
              checked={picked.includes(idOf(row))}
              onChange={() => pick(idOf(row))}
            />
          </label>
        )
        const first = {
          key: answer.group,
          header: name.slice(0, -1),
          value: idOf,
          cell: (row: Row) => <Label value={idOf(row)} />,
          lead,
          width: 240,
        }
        const description = (
          <>
            <Money usd={answer.total.cost_usd} /> in all. Each counts whole, in the period in which it started.
          </>
        )
        return (
          <>
            <Card title={name} description={description} actions={actions} flush>
              {answer.total.rows === 0 ? (
                <Empty title="Nothing in this period matches" />
              ) : (
                <Table
                  name={name}
                  rows={answer.runs}
                  columns={sortedOnlyBy(Object.keys(SORTS), [first, ...columnsOf(answer)])}
                  rowKey={({ run }) => run}
                  defaultSort="-cost_usd"
                  href={(row) => runHref(idOf(row))}
                  allRows={allRows}
                  footer={<Pager total={answer.total.rows} noun={answer.group} />}
                />
              )}
            </Card>
            <LeftOut unpricedCalls={answer.total.unpriced_calls} expiredDays={answer.expired_days} />
          </>
        )
      }}
    </QueryBoundary>
  )
}

function columnsOf({ group, timezone }: List): Column<Row>[] {
  const label = (key: 'business_type' | 'tenant' | 'route', header: string): Column<Row> => ({
    key,
    header,
    value: (row) => row[key],
    cell: (row) => <Label value={row[key]} />,
  })
  return [
    {
      key: 'start_time',
      header: 'Started',
      width: 170,
      value: (row) => row.start_time,
      cell: (row) => <span className="number">{displayTime(row.start_time, timezone)}</span>,
    },
    { ...label('business_type', 'Business type'), width: 150 },
    label('tenant', 'Tenant'),
    { ...label('route', 'Route'), csvOnly: true },
    { key: 'runs', header: 'Runs', numeric: true, width: 64, value: (row) => row.runs, csvOnly: group === 'run' },
    { key: 'steps', header: 'Steps', numeric: true, width: 72, value: (row) => row.steps },
    {
      key: 'errors',
      header: 'Errors',
      numeric: true,
      width: 76,
      value: (row) => row.errors,
      cell: (row) => (row.errors > 0 ? <Badge tone="bad">{row.errors}</Badge> : <span className="muted">–</span>),
    },
    {
      key: 'duration_ms',
      header: 'Duration',
      numeric: true,
      width: 92,
      value: (row) => row.duration_ms,
      cell: (row) => displayDuration(row.duration_ms),
    },
    { key: 'unpriced_calls', header: 'Unpriced calls', value: (row) => row.unpriced_calls, csvOnly: true },
    { key: 'cost_usd', header: 'Cost', numeric: true, value: (row) => row.cost_usd, cell: (row) => <Cost of={row} /> },
  ]
}
