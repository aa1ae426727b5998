import './chart.css'
import type { ReactNode } from 'react'
import { Label } from './cells.tsx'

/** Spread onto Recharts' axes, grid and tooltip, so that all charts look alike. */
export const AXIS = { axisLine: false, tickLine: false, tick: { fill: 'var(--muted)', fontSize: 11.5 } } as const
export const GRID = { vertical: false, stroke: 'var(--border)' } as const
export const TOOLTIP = {
  isAnimationActive: false,
  cursor: { fill: 'var(--text)', fillOpacity: 0.045 },
  wrapperStyle: { zIndex: 5 },
} as const

export interface TooltipLine {
  label: string | null
  colour?: string | undefined
  value: ReactNode
}

/** What a Recharts `<Tooltip content>` returns. */
export function ChartTooltip(props: {
  title: ReactNode
  lines: readonly TooltipLine[]
  footer?: ReactNode
}): ReactNode {
  return (
    <div className="chart-tooltip" role="status">
      <strong>{props.title}</strong>
      {props.lines.map(({ label, colour, value }) => (
        <div key={`${label} ${colour}`} className="chart-tooltip-line">
          <Label value={label} colour={colour} />
          <span className="number">{value}</span>
        </div>
      ))}
      {props.footer && <div className="muted">{props.footer}</div>}
    </div>
  )
}
