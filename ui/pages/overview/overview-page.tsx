import type { ReactNode } from 'react'
import { type Answer, api, useAnswer } from '../../kit/api.ts'
import { Change, Label, Money } from '../../kit/cells.tsx'
import { colourOf } from '../../kit/colours.ts'
import { FilterBar } from '../../kit/filter-bar.tsx'
import { perUnit } from '../../kit/format.ts'
import { Card, PageHeader, Stat, Stats } from '../../kit/layout.tsx'
import { PeriodPicker } from '../../kit/period-picker.tsx'
import { narrowed, useScope } from '../../kit/scope.ts'
import { Empty, QueryBoundary } from '../../kit/states.tsx'
import { type Column, Table } from '../../kit/table.tsx'
import { hrefOf } from '../../kit/url-state.ts'

type Row = Answer<typeof api.cost.$get>['rows'][number]

const COLUMNS: Column<Row>[] = [
  {
    key: 'business_path',
    header: 'Business path',
    value: (row) => row.business_path,
    cell: ({ business_path = null }) => (
      <Label value={business_path} colour={colourOf('business_path', business_path)} />
    ),
  },
  { key: 'runs', header: 'Runs', numeric: true, value: (row) => row.runs },
  {
    key: 'change',
    header: 'Change',
    numeric: true,
    cell: (row) => <Change before={row.previous_cost_usd} after={row.cost_usd} />,
  },
  {
    key: 'cost_usd',
    header: 'Cost',
    numeric: true,
    value: (row) => row.cost_usd,
    cell: (row) => <Money usd={row.cost_usd} />,
  },
]

export function OverviewPage(): ReactNode {
  const scope = useScope()
  const report = useAnswer(api.cost, { query: { ...scope, by: 'business_path', compare: 'true' } })
  return (
    <>
      <PageHeader title="Overview">
        <PeriodPicker />
      </PageHeader>
      <FilterBar />
      <QueryBoundary query={report} empty={({ rows }) => rows.length === 0 && <Empty title="No cost in this period" />}>
        {({ total, previous, rows }) => (
          <>
            <Stats>
              <Stat label="Total cost" hint="against the period before">
                <Money usd={total.cost_usd} />
                <Change before={previous?.total.cost_usd} after={total.cost_usd} />
              </Stat>
              <Stat label="Cost per run">
                <Money usd={perUnit(total.cost_usd, total.runs)} />
              </Stat>
            </Stats>
            <Card title="Cost per business path" flush>
              <Table
                name="Cost per business path"
                rows={rows}
                columns={COLUMNS}
                rowKey={(row) => row.business_path ?? ''}
                defaultSort="-cost_usd"
                href={(row) =>
                  hrefOf('/explore', {
                    ...scope,
                    where: narrowed(scope.where, 'business_path', row.business_path ?? null),
                  })
                }
              />
            </Card>
          </>
        )}
      </QueryBoundary>
    </>
  )
}
