import { displayMonth } from '../../kit/format.ts'
import './reconcile.css'
import { ReceiptText } from 'lucide-react'
import type { ReactNode } from 'react'
import { api, useAnswer } from '../../kit/api.ts'
import { Select } from '../../kit/controls.tsx'
import { Card } from '../../kit/layout.tsx'
import { useAccess } from '../../kit/session.ts'
import { Empty, QueryBoundary } from '../../kit/states.tsx'
import { useUrlParam } from '../../kit/url-state.ts'
import { BillDrop } from './bill-drop.tsx'
import { BillList } from './bill-list.tsx'
import type { Bill } from './bills.ts'
import { Gaps } from './gaps.tsx'

/** Providers' bills against metered cost. */
export function ReconcilePanel(): ReactNode {
  const { isAdmin } = useAccess()
  const loaded = useAnswer(api.reconciliations.bills, {})
  const nothing = (
    <Card>
      <Empty icon={ReceiptText} title="No bill is loaded">
        {isAdmin ? 'Add a' : 'An admin can add a'} provider's cost export, to see where it differs from metered cost.
      </Empty>
    </Card>
  )
  return (
    <div className="stack">
      {isAdmin && <BillDrop />}
      <QueryBoundary query={loaded} empty={({ bills }) => bills.length === 0 && nothing}>
        {({ bills }) => (
          <>
            <Comparison months={monthsOf(bills)} />
            <BillList bills={bills} mayRemove={isAdmin} />
          </>
        )}
      </QueryBoundary>
    </div>
  )
}

function Comparison({ months }: { months: string[] }): ReactNode {
  const [period, setPeriod] = useUrlParam('bill_month', 'all', months)
  const gaps = useAnswer(api.reconciliations, { query: { period } })
  const options = [
    { value: 'all', label: 'All that the bills cover' },
    ...months.map((month) => ({ value: month, label: displayMonth(month) })),
  ]
  return (
    <>
      <div className="row">
        <Select label="Days" value={period} options={options} onChange={setPeriod} />
      </div>
      <QueryBoundary query={gaps}>{(answer) => <Gaps answer={answer} />}</QueryBoundary>
    </>
  )
}

/** The latest first. */
function monthsOf(bills: Bill[]): string[] {
  const months = new Set<string>()
  for (const { first_day, last_day } of bills) {
    const month = new Date(first_day.slice(0, 7))
    for (; month <= new Date(last_day); month.setUTCMonth(month.getUTCMonth() + 1)) {
      months.add(month.toISOString().slice(0, 7))
    }
  }
  return [...months].sort().reverse()
}
