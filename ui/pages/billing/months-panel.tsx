import { History } from 'lucide-react'
import type { ReactNode } from 'react'
import { api, useAnswer } from '../../kit/api.ts'
import { displayMonth, titleOf } from '../../kit/format.ts'
import { Badge, Card } from '../../kit/layout.tsx'
import { Empty, QueryBoundary } from '../../kit/states.tsx'
import { type Column, Table } from '../../kit/table.tsx'
import { hrefOf } from '../../kit/url-state.ts'
import { Amount } from './amount.tsx'
import type { Month } from './statement.ts'

type PeriodRecord = NonNullable<Month['close']>

const MONTH: Column<{ month: string }> = {
  key: 'month',
  header: 'Month',
  width: 170,
  value: ({ month }) => month,
  cell: ({ month }) => displayMonth(month),
}

function totalColumns<Row>(recordOf: (row: Row) => PeriodRecord | null): Column<Row>[] {
  const cell = (row: Row): ReactNode => {
    const record = recordOf(row)
    return record ? <Amount value={record.total} currency={record.currency} /> : <span className="muted">–</span>
  }
  return [
    { key: 'total', header: 'Closed at', numeric: true, width: 140, value: (row) => recordOf(row)?.total, cell },
    { key: 'currency', header: 'Currency', csvOnly: true, value: (row) => recordOf(row)?.currency },
    { key: 'sha256', header: 'SHA-256', csvOnly: true, value: (row) => recordOf(row)?.sha256 },
  ]
}

const MONTH_COLUMNS: Column<Month>[] = [
  MONTH,
  {
    key: 'status',
    header: 'Status',
    width: 130,
    value: ({ status }) => status,
    cell: ({ close, finished }) => (
      <Badge tone={close ? 'good' : finished ? 'info' : 'neutral'}>
        {close ? 'Closed' : finished ? 'Open' : 'Under way'}
      </Badge>
    ),
  },
  { key: 'by', header: 'Closed by', value: ({ close }) => close?.by },
  ...totalColumns(({ close }: Month) => close),
]

const HISTORY_COLUMNS: Column<PeriodRecord>[] = [
  {
    key: 'at',
    header: 'When (UTC)',
    width: 170,
    value: ({ at }) => at,
    cell: ({ at }) => at.slice(0, 16).replace('T', ' '),
  },
  { key: 'action', header: 'What', width: 130, value: ({ action }) => action, cell: ({ action }) => titleOf(action) },
  MONTH,
  { key: 'by', header: 'Who', value: ({ by }) => by },
  { key: 'reason', header: 'Note', value: ({ reason }) => reason || null },
  ...totalColumns((record: PeriodRecord) => record),
]

/** Which months are closed, and the record of every close and reopen. */
export function MonthsPanel(): ReactNode {
  return (
    <QueryBoundary query={useAnswer(api.periods, {})}>
      {({ periods, history }) => (
        <>
          <Card title="Months" description="Choose a month to review and close it." flush>
            <Table
              name="Months"
              rows={periods}
              columns={MONTH_COLUMNS}
              rowKey={({ month }) => month}
              sortParam="month_sort"
              href={({ month }) => hrefOf('/billing', { period: month })}
            />
          </Card>
          <Card title="History" flush>
            {history.length === 0 ? (
              <Empty icon={History} title="No month has been closed yet" />
            ) : (
              <Table
                name="Close history"
                rows={history}
                columns={HISTORY_COLUMNS}
                rowKey={(record) => String(history.indexOf(record))}
                sortParam="history_sort"
              />
            )}
          </Card>
        </>
      )}
    </QueryBoundary>
  )
}
