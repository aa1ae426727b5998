import './trend-chart.css'
import type { ReactNode } from 'react'
import { Bar, BarChart, type BarShapeProps, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts'
import { Link } from 'wouter'
import { displayUsd } from '../../text/money.ts'
import { displayPeriod } from '../../text/words.ts'
import type { Answer, api } from './api.ts'
import { Label } from './cells.tsx'
import { AXIS, ChartTooltip, GRID, TOOLTIP } from './chart.tsx'
import { coloursOf, OTHER_COLOUR } from './colours.ts'
import { shortUsd, titleOf } from './format.ts'

export type Trend = Answer<typeof api.trend.$get>
export type Bucket = Trend['buckets'][number]

const MOST_STEPS = 5
const TICKS: Record<Trend['unit'], Intl.DateTimeFormatOptions> = {
  hour: { hour: '2-digit', minute: '2-digit' },
  day: { weekday: 'short', day: 'numeric', month: 'short' },
  week: { day: 'numeric', month: 'short' },
  month: { month: 'short', year: 'numeric' },
}

interface TrendProps {
  trend: Trend
  height: number
  /** Where a value of the legend leads. */
  hrefOfValue(value: string | null): string
  onBucket(bucket: Bucket): void
}

/** Stacked bars and their legend. A bar whose time is not over is hatched. */
export function TrendChart({ trend, height, hrefOfValue, onBucket }: TrendProps): ReactNode {
  const { by, unit, timezone, values, buckets } = trend
  const colours = coloursOf(by, values)
  const series = values.map((label, place) => ({
    label,
    colour: colours.get(label),
    costOf: (bucket: Bucket) => bucket.costs_usd[place] ?? '0',
  }))
  const hasOther = buckets.some(({ other_usd }) => other_usd !== '0')
  if (hasOther) series.push({ label: 'Other', colour: OTHER_COLOUR, costOf: (bucket) => bucket.other_usd })
  const amounts = roundTicks(Math.max(...buckets.map(({ total_usd }) => Number(total_usd))))
  const bucketAt = (from: unknown): Bucket | undefined => buckets.find((bucket) => bucket.from === from)

  const tooltip = (bucket: Bucket | undefined): ReactNode =>
    bucket && (
      <ChartTooltip
        title={displayPeriod(bucket, timezone)}
        lines={[
          ...series
            .filter(({ costOf }) => costOf(bucket) !== '0')
            .map(({ label, colour, costOf }) => ({ label, colour, value: displayUsd(costOf(bucket)) })),
          { label: 'Total', value: <strong>{displayUsd(bucket.total_usd)}</strong> },
        ]}
        footer={bucket.unfinished && `This ${unit} is not over yet.`}
      />
    )
  return (
    <div className="trend">
      <BarChart
        responsive
        data={buckets}
        style={{ height, cursor: 'pointer' }}
        margin={{ top: 8, right: 0, bottom: 0, left: 0 }}
        barCategoryGap={buckets.length > 60 ? '8%' : '18%'}
        aria-label={`Cost per ${unit} by ${titleOf(by).toLowerCase()}`}
        onClick={({ activeLabel }) => {
          const bucket = bucketAt(activeLabel)
          if (bucket) onBucket(bucket)
        }}
      >
        <pattern id="unfinished" width={6} height={6} patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
          <rect width={2.5} height={6} fill="var(--surface)" opacity={0.7} />
        </pattern>
        <CartesianGrid {...GRID} />
        <XAxis {...AXIS} dataKey="from" minTickGap={18} interval="equidistantPreserveEnd" {...timeTicks(trend)} />
        <YAxis {...AXIS} width={54} ticks={amounts} domain={[0, amounts.at(-1) ?? 0]} tickFormatter={shortUsd} />
        <Tooltip {...TOOLTIP} content={({ label }) => tooltip(bucketAt(label))} />
        {series.map(({ label, colour, costOf }) => (
          <Bar
            key={`${label} ${colour}`}
            stackId="cost"
            dataKey={(bucket: Bucket) => Number(costOf(bucket))}
            fill={colour}
            maxBarSize={88}
            isAnimationActive={false}
            shape={segment}
          />
        ))}
      </BarChart>
      <ul className="legend" aria-label="Legend">
        {values.map((value) => (
          <li key={value ?? ''}>
            <Link href={hrefOfValue(value)}>
              <Label value={value} colour={colours.get(value)} />
            </Link>
          </li>
        ))}
        {hasOther && (
          <li>
            <Label value="Other" colour={OTHER_COLOUR} />
          </li>
        )}
        {buckets.some(({ unfinished }) => unfinished) && (
          <li>
            <Label value={`Unfinished ${unit}`} colour="var(--hatching)" />
          </li>
        )}
      </ul>
    </div>
  )
}

/** From zero, in steps that people count in. Recharts' own are either odd ($85) or leave half the height empty. */
function roundTicks(most: number): number[] {
  if (most === 0) return [0, 1]
  const power = 10 ** Math.floor(Math.log10(most / MOST_STEPS))
  const step = power * ([1, 2, 2.5, 5].find((size) => size * power * MOST_STEPS >= most) ?? 10)
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, index) => index * step)
}

/** Hours that span several days are labelled at each midnight. */
function timeTicks({ unit, timezone, buckets }: Trend): { ticks: string[]; tickFormatter(from: string): string } {
  const formatter = (shown: Trend['unit']): ((from: string) => string) => {
    const { format } = new Intl.DateTimeFormat('en-GB', { ...TICKS[shown], timeZone: timezone })
    return (from) => format(new Date(from))
  }
  const [starts, named] = [buckets.map(({ from }) => from), formatter(unit)]
  if (unit !== 'hour' || starts.length <= 48) return { ticks: starts, tickFormatter: named }
  return { ticks: starts.filter((from) => named(from) === '00:00'), tickFormatter: formatter('day') }
}

function segment({ x, y, width, height, fill, payload }: BarShapeProps): ReactNode {
  if (!(height > 0)) return null
  const gap = height > 3 ? 1 : 0
  const box = { x, y: y + gap, width: Math.max(width, 1), height: height - gap, rx: width > 12 ? 2 : 0 }
  return (
    <>
      <rect {...box} fill={fill} />
      {payload.unfinished && <rect {...box} fill="url(#unfinished)" />}
    </>
  )
}
