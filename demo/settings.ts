import { bucketOf } from '../schema/calendar.ts'
import { demoRuns } from './company.ts'
import { Totals } from './totals.ts'

/** The settings file of the sample company. Its budgets are sized to what it has spent by `now`. */
export function demoSettings(now: number): string {
  const { period, amountAt } = budgetSizer(now)
  return `agents:
  triage: { team: Refunds, owner: refunds-oncall }
  policy: { team: Refunds, owner: policy-desk }
  fraud_check: { team: Risk, owner: risk-oncall }
  concierge: { team: Support, owner: support-oncall }
  faq: { team: Support, owner: support-oncall }
  counsel: { team: Legal, owner: legal-ops }
  clause_analyst: { team: Legal, owner: legal-ops }
  extractor: { team: Finance, owner: accounts-payable }
  account_planner: { team: Sales, owner: sales-ops }
  researcher: { team: Sales, owner: sales-ops }
  copywriter: { team: Catalogue, owner: catalogue-studio }

alerts:
  steps_per_run: 25
  cost_per_run:
    refund: 1.50
    contract_review: 2.25
    "*": 0.75
  daily_spend:
    min_usd: 5
    factor: 1.75
    by: business_path

budgets:
  - { name: Refunds, where: business_type=refund, period: ${period}, amount_usd: ${amountAt(1.18, 'refund')} }
  - { name: Order support, where: business_type=order_support, period: ${period}, amount_usd: ${amountAt(0.92, 'order_support')} }
  - { name: All agents, period: month, amount_usd: 3000, thresholds: [50, 80, 100] }
  - { name: Each tenant, per_tenant: true, period: week, amount_usd: 125 }

billing:
  issuer: Sample Agents Ltd
  cost_centres:
    - { name: Customer care, account: "6110", business_path: refund }
    - { name: Customer care, account: "6110", business_path: order_support }
    - { name: Legal, account: "6210", business_path: contract_review }
    - { name: Finance, account: "6310", business_path: invoice_processing }
    - { name: Sales and marketing, account: "6410", business_path: sales_research }
    - { name: Sales and marketing, account: "6410", business_path: product_listings }
  markups:
    - percent: 15
`
}

/** Takes the week or the month, whichever is further along, and finds the amount of which a given share is spent. */
function budgetSizer(now: number): { period: string; amountAt(share: number, businessType: string): number } {
  const elapsed = (unit: 'week' | 'month'): number => {
    const { from, to } = bucketOf(unit, now, 'UTC')
    return (now - from) / (to - from)
  }
  const period = elapsed('week') > elapsed('month') ? 'week' : 'month'
  const { from } = bucketOf(period, now, 'UTC')
  const byType = new Map<string | undefined, Totals>()
  for (const { run } of demoRuns(now)) {
    if (run.agent.startMs < from) continue
    const totals = byType.get(run.labels.business_type) ?? new Totals()
    byType.set(run.labels.business_type, totals)
    totals.add(run)
  }
  const spent = (type: string): number => Number(byType.get(type)?.overall.costPicodollars ?? 0n) / 1e12
  return { period, amountAt: (share, type) => Number((spent(type) / share).toPrecision(2)) || 1 }
}
