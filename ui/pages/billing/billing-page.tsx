import './billing.css'
import type { ReactNode } from 'react'
import { Segmented } from '../../kit/controls.tsx'
import { PageHeader } from '../../kit/layout.tsx'
import { PeriodPicker } from '../../kit/period-picker.tsx'
import { useAccess } from '../../kit/session.ts'
import { useUrlParam } from '../../kit/url-state.ts'
import { ReconcilePanel } from '../reconcile/reconcile-panel.tsx'
import { Downloads } from './downloads.tsx'
import { MonthsPanel } from './months-panel.tsx'
import { DEFAULT_PERIOD } from './statement.ts'
import { StatementPanel } from './statement-panel.tsx'

const TABS = [
  { value: 'statement', label: 'Statement' },
  { value: 'months', label: 'Months' },
  { value: 'reconcile', label: 'Reconcile' },
] as const

export function BillingPage(): ReactNode {
  const { seesAllTenants } = useAccess()
  const allowed = seesAllTenants ? TABS.map(({ value }) => value) : []
  const [tab, setTab] = useUrlParam('tab', 'statement', allowed)
  return (
    <>
      <PageHeader title="Billing">
        {tab === 'statement' && (
          <>
            <PeriodPicker fallback={DEFAULT_PERIOD} />
            <Downloads />
          </>
        )}
      </PageHeader>
      {seesAllTenants && (
        <div className="row">
          <Segmented label="Billing" value={tab} options={TABS} onChange={setTab} />
        </div>
      )}
      {tab === 'statement' && <StatementPanel />}
      {tab === 'months' && <MonthsPanel />}
      {tab === 'reconcile' && <ReconcilePanel />}
    </>
  )
}
