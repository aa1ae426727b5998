import Big from 'big.js'
import type { ReactNode } from 'react'
import { displayUsd } from '../../../text/money.ts'
import { displayPercent, displayPeriod, plural } from '../../../text/words.ts'
import { api, useAnswer } from '../../kit/api.ts'
import { Change, Money } from '../../kit/cells.tsx'
import { displayMonth, shareOf, signedUsd } from '../../kit/format.ts'
import { Notice, Stat, Stats } from '../../kit/layout.tsx'
import { useScope } from '../../kit/scope.ts'
import { CostPerRunStat, QualityLink, TotalStat, type Totals, unpricedSentence } from '../explore/totals.tsx'

export function Headline({ totals }: { totals: Totals }): ReactNode {
  const { total, previous, timezone, unfinished } = totals
  const before = previous?.total.cost_usd ?? '0'
  const saved = total.cache_savings_usd
  const uncached = Number(total.cost_usd) + Number(saved)
  const against = (
    <span title={previous && displayPeriod(previous, timezone)}>
      from {displayUsd(before)} {unfinished ? 'by the same point' : 'the period before'}
    </span>
  )
  return (
    <>
      <Stats>
        <TotalStat totals={totals} />
        <Stat label="Change" hint={against}>
          <span className="number">{signedUsd(new Big(total.cost_usd).minus(before).toFixed())}</span>
          <Change before={before} after={total.cost_usd} />
        </Stat>
        <CostPerRunStat totals={totals} />
        <Stat
          label="Cache savings"
          hint={
            Number(saved) < 0
              ? 'Writes cost more than reads saved'
              : `${displayPercent(shareOf(saved, uncached))} off the uncached cost`
          }
        >
          <Money usd={saved} />
        </Stat>
        <ForecastStat />
      </Stats>
      <Gaps total={total} />
    </>
  )
}

function ForecastStat(): ReactNode {
  const { data, error, isFetching } = useAnswer(api.forecast, { query: { where: useScope().where } })
  const hint = data?.forecast_usd ? (
    <span title={`At the pace of the last ${plural(data.basis_days, 'day')}`}>
      {displayUsd(data.spent_usd)} so far in {displayMonth(data.month)}
    </span>
  ) : (
    (error?.message ?? (data && 'Needs a whole day of history'))
  )
  return (
    <Stat label="Month-end forecast" hint={hint}>
      <span aria-busy={isFetching}>
        <Money usd={data?.forecast_usd} />
      </span>
    </Stat>
  )
}

/** What the total leaves out, and what in it has no owner. */
function Gaps({ total }: Pick<Totals, 'total'>): ReactNode {
  const { data, isPlaceholderData } = useAnswer(api.unattributed, { query: useScope() })
  const unlabelled = Object.entries((!isPlaceholderData && data) || {})
    .filter(([, usd]) => usd !== '0')
    .map(
      ([name, usd]) =>
        `${displayUsd(usd)} (${displayPercent(shareOf(usd, total.cost_usd))}) has no ${name.replace('_', ' ')}`,
    )
  if (total.unpriced_calls === 0 && unlabelled.length === 0) return null
  return (
    <Notice tone={total.unpriced_calls > 0 ? 'warning' : 'info'} action={<QualityLink />}>
      {total.unpriced_calls > 0 && `${unpricedSentence(total.unpriced_calls)} `}
      {unlabelled.length > 0 && `${unlabelled.join(', and ')}.`}
    </Notice>
  )
}
