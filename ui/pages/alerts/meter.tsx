import type { ReactNode } from 'react'
import { displayPercent } from '../../../text/words.ts'
import type { Answer, api } from '../../kit/api.ts'
import { shareOf, titleOf } from '../../kit/format.ts'
import { Badge, type Tone } from '../../kit/layout.tsx'

export type Budget = Answer<typeof api.budgets.$get>['budgets'][number]
export type Line = Budget['lines'][number]

const TONES: Record<Line['state'], Tone> = { on_track: 'good', at_risk: 'warning', over: 'bad' }

export function StateBadge({ line }: { line: Line }): ReactNode {
  return <Badge tone={TONES[line.state]}>{titleOf(line.state)}</Badge>
}

/** What is spent, the forecast behind it, and a notch at each threshold. The whole bar is the amount. */
export function Meter({ budget, line }: { budget: Budget; line: Line }): ReactNode {
  const width = (fraction: number): { width: string } => ({ width: `${Math.min(fraction, 1) * 100}%` })
  const forecast = shareOf(line.forecast_usd ?? 0, budget.amount_usd)
  const label = `${displayPercent(line.used)} spent${line.forecast_usd ? `, ${displayPercent(forecast)} forecast` : ''}`
  return (
    <span className={`meter ${line.state}`} role="img" aria-label={label} title={label}>
      <span className="meter-forecast" style={width(forecast)} />
      <span style={width(line.used)} />
      {budget.thresholds.map(
        (percent) =>
          Number(percent) < 100 && <span key={percent} className="meter-notch" style={{ left: `${percent}%` }} />,
      )}
    </span>
  )
}
