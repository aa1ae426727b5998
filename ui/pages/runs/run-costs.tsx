import type { ReactNode } from 'react'
import { displayCount, plural } from '../../../text/words.ts'
import { type Answer, api, useAnswer } from '../../kit/api.ts'
import { Label } from '../../kit/cells.tsx'
import { titleOf } from '../../kit/format.ts'
import { Card } from '../../kit/layout.tsx'
import { NoCost } from '../../kit/no-cost.tsx'
import { narrowed, useScope } from '../../kit/scope.ts'
import { QueryBoundary } from '../../kit/states.tsx'
import { type Column, Table } from '../../kit/table.tsx'
import { useUrlState } from '../../kit/url-state.ts'
import { Cost } from '../explore/totals.tsx'
import { LeftOut } from './notices.tsx'
import { MOST_ROWS } from './pager.tsx'

type Costs = Answer<(typeof api)['run-costs']['$get']>
type Row = Costs['rows'][number]

const DESCRIPTIONS = {
  business_path: 'What a run spends on each path that it takes.',
  route: "A route is a run's steps in order, with repeats folded.",
}

export function RunCosts({ by }: { by: Costs['by'] }): ReactNode {
  const scope = useScope()
  const { hrefWith } = useUrlState()
  const costs = useAnswer(api['run-costs'], { query: { ...scope, by } })
  const allRows = async (): Promise<Row[]> =>
    ((await (await api['run-costs'].$get({ query: { ...scope, by, limit: MOST_ROWS } })).json()) as Costs).rows
  return (
    <QueryBoundary
      query={costs}
      height={600}
      empty={({ data_days }) => data_days !== undefined && <NoCost days={data_days} />}
    >
      {({ by: shown, rows, total_rows, expired_days }) => {
        const name = `Cost per run by ${titleOf(shown).toLowerCase()}`
        return (
          <>
            <Card title={name} description={DESCRIPTIONS[shown]} flush>
              <Table
                name={name}
                rows={rows}
                columns={columnsOf(shown)}
                rowKey={(row) => row[shown] ?? ''}
                defaultSort="-cost_usd"
                href={(row) =>
                  hrefWith({ by: undefined, sort: undefined, where: narrowed(scope.where, shown, row[shown] ?? null) })
                }
                allRows={allRows}
                footer={
                  rows.length < total_rows
                    ? `The dearest ${displayCount(rows.length)} of ${plural(total_rows, 'row')}`
                    : undefined
                }
              />
            </Card>
            <LeftOut unpricedCalls={0} expiredDays={expired_days} />
          </>
        )
      }}
    </QueryBoundary>
  )
}

function columnsOf(by: Costs['by']): Column<Row>[] {
  const money = (key: keyof Row & `${string}_usd`, header: string): Column<Row> => ({
    key,
    header,
    numeric: true,
    value: (row) => row[key],
    cell: (row) => <Cost of={{ cost_usd: row[key], unpriced_calls: row.unpriced_runs }} />,
  })
  return [
    { key: by, header: titleOf(by), value: (row) => row[by], cell: (row) => <Label value={row[by] ?? null} /> },
    { key: 'runs', header: 'Runs', numeric: true, value: (row) => row.runs },
    { key: 'unpriced_runs', header: 'Unpriced', numeric: true, value: (row) => row.unpriced_runs || null },
    money('mean_usd', 'Mean'),
    money('median_usd', 'Median'),
    money('p95_usd', 'p95'),
    money('cost_usd', 'Total'),
  ]
}
