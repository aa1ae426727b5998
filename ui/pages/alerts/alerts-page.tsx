import './alerts.css'
import type { ReactNode } from 'react'
import { PageHeader } from '../../kit/layout.tsx'
import { AlertList } from './alert-list.tsx'
import { Budgets } from './budgets.tsx'

export function AlertsPage(): ReactNode {
  return (
    <>
      <PageHeader title="Alerts" description="Where each budget stands, and what broke a rule." />
      <Budgets />
      <AlertList />
    </>
  )
}
