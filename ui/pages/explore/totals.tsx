import type { UseQueryResult } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import { displayMoney } from '../../../text/money.ts'
import { plural } from '../../../text/words.ts'
import { type Answer, api, useAnswer } from '../../kit/api.ts'
import { Change, Money } from '../../kit/cells.tsx'
import { perUnit } from '../../kit/format.ts'
import { Badge, Stat } from '../../kit/layout.tsx'
import { usePeriod, useScope } from '../../kit/scope.ts'
import { useAccess } from '../../kit/session.ts'
import { hrefOf } from '../../kit/url-state.ts'

export type Totals = Answer<typeof api.cost.$get>

const FIRST_SPANS_POLL_MS = 2000

/** The period's total and the one before. An empty warehouse is asked again until spans arrive. */
export function useTotals(): UseQueryResult<Totals> {
  return useAnswer(
    api.cost,
    { query: { ...useScope(), by: '', compare: 'true' } },
    { refetchInterval: ({ state }) => state.data?.data_days === null && FIRST_SPANS_POLL_MS },
  )
}

/** The settings' currency, unless it is the dollar. */
export function useCurrency(): string | undefined {
  const currency = useAnswer(api.currency, {}).data?.currency
  return currency === 'USD' ? undefined : currency
}

/** Calls without a price are never shown as costing nothing. */
export function Cost({ of }: { of: Pick<Totals['total'], 'cost_usd' | 'unpriced_calls'> }): ReactNode {
  if (of.unpriced_calls > 0 && Number(of.cost_usd) === 0) return <Badge tone="warning">Unpriced</Badge>
  return <Money usd={of.cost_usd} />
}

export function TotalStat({ totals, children }: { totals: Totals; children?: ReactNode }): ReactNode {
  const { total, unfinished } = totals
  const currency = useCurrency()
  const converted = useAnswer(api.cost, { query: { ...useScope(), by: '', currency } }, { enabled: !!currency })
  const amount = converted.isPlaceholderData ? undefined : converted.data?.total.cost
  const hint = converted.error ? (
    <span title={converted.error.message}>No exchange rate to {currency} for this period</span>
  ) : currency && amount ? (
    `${displayMoney(amount, currency)} in ${currency}`
  ) : (
    plural(total.calls, 'model call')
  )
  return (
    <Stat label={unfinished ? 'Total cost so far' : 'Total cost'} hint={hint}>
      <Cost of={total} />
      {children}
    </Stat>
  )
}

export function CostPerRunStat({ totals: { total, previous } }: { totals: Totals }): ReactNode {
  const [before, after] = [previous?.total, total].map((sums) => sums && perUnit(sums.cost_usd, sums.runs))
  return (
    <Stat label="Cost per run" hint={plural(total.runs, 'run')}>
      <Cost of={{ ...total, cost_usd: after ?? '0' }} />
      {before && <Change before={before} after={after} />}
    </Stat>
  )
}

export function unpricedSentence(calls: number): string {
  return `${plural(calls, 'call')} ${calls === 1 ? 'has no price and is' : 'have no price and are'} not in the total.`
}

export function QualityLink({ fallbackPeriod = 'last-week' }: { fallbackPeriod?: string }): ReactNode {
  const period = usePeriod(fallbackPeriod)
  return (
    useAccess().seesAllTenants && (
      <Link className="link" href={hrefOf('/quality', period)}>
        See how to fix it
      </Link>
    )
  )
}
