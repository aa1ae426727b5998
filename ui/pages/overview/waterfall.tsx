import type { ReactNode } from 'react'
import { Bar, BarChart, type BarShapeProps, Tooltip, XAxis, YAxis } from 'recharts'
import { displayUsd } from '../../../text/money.ts'
import { AXIS, ChartTooltip, TOOLTIP } from '../../kit/chart.tsx'
import { signedUsd } from '../../kit/format.ts'
import type { Explanation } from './explanation.tsx'

type Driver = Explanation['drivers'][number]['driver']

const DRIVERS: Record<Driver, [rise: string, fall: string, meaning: string]> = {
  runs: ['More runs', 'Fewer runs', 'The number of runs, each costing what it did before.'],
  calls_per_run: ['More calls per run', 'Fewer calls per run', 'How many model calls a run makes.'],
  tokens_per_call: ['More tokens per call', 'Fewer tokens per call', 'How long prompts and answers are.'],
  model_mix: ['Dearer models', 'Cheaper models', 'Which models the tokens went to.'],
  cache: ['Worse cache use', 'Better cache use', 'How much of the prompts was read from the cache.'],
  price: ['Higher prices', 'Lower prices', 'The rates of the same models.'],
  new: ['New paths', 'New paths', 'Business paths that had no cost before.'],
  ended: ['Ended paths', 'Ended paths', 'Business paths that no longer have any cost.'],
  other: ['Other', 'Other', 'Fees, and whatever no other driver covers.'],
}

interface Step {
  name: string
  text: string
  meaning?: string
  range: [number, number]
  /** The running total after it. */
  level: number
  colour: string
}

function stepsOf({ before_usd, after_usd, drivers }: Explanation): Step[] {
  let level = Number(before_usd)
  const moves = drivers
    .filter(({ change_usd }) => change_usd !== '0')
    .map(({ driver, change_usd }): Step => {
      const [rise, fall, meaning] = DRIVERS[driver]
      const [start, end] = [level, level + Number(change_usd)]
      level = end
      const look = end > start ? { name: rise, colour: 'var(--rise)' } : { name: fall, colour: 'var(--fall)' }
      return {
        ...look,
        meaning,
        level,
        text: signedUsd(change_usd),
        range: [Math.min(start, end), Math.max(start, end)],
      }
    })
  // Small drivers would vanish beside whole totals, so the totals' bars fade out instead of reaching zero.
  const levels = [Number(before_usd), ...moves.map((move) => move.level)]
  const [low, high] = [Math.min(...levels), Math.max(...levels)]
  const floor = high === low ? 0 : Math.min(low, Math.max(0, low - (high - low) * 0.45))
  const total = (name: string, usd: string): Step => ({
    name,
    text: displayUsd(usd),
    range: [floor, Number(usd)],
    level: Number(usd),
    colour: floor > 0 ? 'url(#cut-total)' : 'var(--series-none)',
  })
  return [total('Period before', before_usd), ...moves, total('This period', after_usd)]
}

/** From the earlier total to this one, a driver at a time. */
export function Waterfall({ explanation }: { explanation: Explanation }): ReactNode {
  const steps = stepsOf(explanation)
  const ends = steps.flatMap(({ range }) => range)
  const amountsWidth = 22 + 8 * Math.max(...steps.map(({ text }) => text.length))
  const stepNamed = (name: unknown): Step | undefined => steps.find((step) => step.name === name)
  const tooltip = (step: Step | undefined): ReactNode =>
    step?.meaning && <ChartTooltip title={`${step.name}: ${step.text}`} lines={[]} footer={step.meaning} />
  const names = { ...AXIS, type: 'category', dataKey: 'name', interval: 0 } as const
  const bar = ({ x, y, width, height, index }: BarShapeProps): ReactNode => {
    const { colour, level, range } = steps[index] as Step
    const edge = level === range[1] ? x + width : x
    return (
      <>
        {index < steps.length - 1 && (
          <line x1={edge} x2={edge} y1={y + height} y2={y + height * 1.7} stroke="var(--border-strong)" />
        )}
        <rect x={x} y={y} width={Math.max(width, 1.5)} height={height} rx={3} fill={colour} />
      </>
    )
  }
  return (
    <figure className="waterfall" aria-label="Drivers of the change">
      <BarChart
        responsive
        layout="vertical"
        data={steps}
        style={{ height: '100%', minHeight: steps.length * 30, maxHeight: steps.length * 48 }}
        margin={{ top: 0, right: 0, bottom: 0, left: 0 }}
        barCategoryGap="20%"
        aria-label="Waterfall"
      >
        <linearGradient id="cut-total">
          <stop offset={0} stopColor="var(--series-other)" stopOpacity={0} />
          <stop offset={0.6} stopColor="var(--series-other)" />
        </linearGradient>
        <XAxis
          type="number"
          hide
          domain={[Math.min(...ends), Math.max(...ends)]}
          allowDataOverflow
          padding={{ right: 2 }}
        />
        <YAxis {...names} width={144} tick={{ ...AXIS.tick, fontSize: 12.5 }} />
        <YAxis
          {...names}
          yAxisId="amounts"
          orientation="right"
          width={amountsWidth}
          tickSize={0}
          tickMargin={amountsWidth - 2}
          tickFormatter={(name) => stepNamed(name)?.text ?? ''}
          tick={{ fill: 'var(--text)', fontSize: 13, fontWeight: 550, textAnchor: 'end', className: 'number' }}
        />
        <Tooltip {...TOOLTIP} content={({ label }) => tooltip(stepNamed(label))} />
        <Bar dataKey="range" isAnimationActive={false} shape={bar} />
      </BarChart>
    </figure>
  )
}
