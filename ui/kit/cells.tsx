import './cells.css'
import type { ReactNode } from 'react'
import { displayUsd } from '../../text/money.ts'
import { displayChange, displayPercent } from '../../text/words.ts'
import { displayLabel } from './format.ts'
import { Badge, type Tone } from './layout.tsx'

const NOTHING = <span className="muted">–</span>

/** Rounded for reading; the exact amount is its tooltip. */
export function Money({ usd }: { usd: string | null | undefined }): ReactNode {
  if (usd == null) return NOTHING
  return (
    <data className={Number(usd) === 0 ? 'number muted' : 'number'} value={usd} title={`${usd} USD`}>
      {displayUsd(usd)}
    </data>
  )
}

/** A rise in cost is bad and a fall is good. Under one percent it is neither. */
function toneOfChange(before: number, after: number): Tone {
  if (before === 0) return 'info'
  if (Math.abs(after / before - 1) < 0.01) return 'neutral'
  return after > before ? 'bad' : 'good'
}

/** The change in a cost: +31%, −4.0% or "new". */
export function Change({ before, after }: Record<'before' | 'after', string | null | undefined>): ReactNode {
  const text = before == null || after == null ? '' : displayChange(before, after)
  if (text === '') return NOTHING
  return (
    <Badge tone={toneOfChange(Number(before), Number(after))}>
      <span className="number" title={`${displayUsd(before ?? '0')} before`}>
        {text.replace('-', '−')}
      </span>
    </Badge>
  )
}

function Swatch({ colour }: { colour: string }): ReactNode {
  return <span className="swatch" style={{ background: colour }} />
}

/** A dimension's value on one line, with the whole of it as its tooltip. */
export function Label({ value, colour }: { value: string | null; colour?: string | undefined }): ReactNode {
  return (
    <span className="label" title={displayLabel(value)}>
      {colour && <Swatch colour={colour} />}
      <bdi className={value === null ? 'truncate muted' : 'truncate'}>{displayLabel(value)}</bdi>
    </span>
  )
}

/** A fraction as a bar and a percentage. */
export function Share({ fraction, colour }: { fraction: number; colour?: string | undefined }): ReactNode {
  return (
    <span className="share number">
      <span className="share-track">
        <span style={{ width: `${Math.min(fraction, 1) * 100}%`, background: colour }} />
      </span>
      {displayPercent(fraction)}
    </span>
  )
}

const [WIDTH, HEIGHT, MARGIN] = [84, 22, 2]

/** The shape of a series, from zero. Plain SVG, because a table draws many of them as it scrolls. */
export function Sparkline(props: { values: readonly number[]; colour?: string | undefined }): ReactNode {
  const { values, colour = 'var(--series-none)' } = props
  if (values.length < 2) return NOTHING
  const top = Math.max(...values) || 1
  const points = values
    .map((value, index) => [
      (index / (values.length - 1)) * WIDTH,
      HEIGHT - MARGIN - (value / top) * (HEIGHT - 2 * MARGIN),
    ])
    .join(' ')
  return (
    <svg className="sparkline" width={WIDTH} height={HEIGHT} aria-hidden="true">
      <polygon points={`0,${HEIGHT} ${points} ${WIDTH},${HEIGHT}`} fill={colour} opacity={0.12} />
      <polyline points={points} fill="none" stroke={colour} strokeWidth={1.5} strokeLinejoin="round" />
    </svg>
  )
}
