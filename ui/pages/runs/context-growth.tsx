import { memo, type ReactNode } from 'react'
import { Bar, BarChart, CartesianGrid, ReferenceLine, ResponsiveContainer, Tooltip, XAxis, YAxis } from 'recharts'
import { displayCount, displayPercent, displayShortCount } from '../../../text/words.ts'
import { Label } from '../../kit/cells.tsx'
import { AXIS, ChartTooltip, GRID, TOOLTIP } from '../../kit/chart.tsx'
import { coloursOf } from '../../kit/colours.ts'
import { Card } from '../../kit/layout.tsx'
import type { Run } from './run-page.tsx'

const MOST_BARS = 150
const MOST_LEGEND = 12
/** A window far above every prompt would flatten the bars. */
const LEAST_SHARE_TO_DRAW_WINDOW = 0.2

/** The size of each model call's prompt, in order, against the model's window. */
export const ContextGrowth = memo(({ run }: { run: Run }): ReactNode => {
  const calls = run.spans
    .toSorted((a, b) => a.offset_ms - b.offset_ms)
    .flatMap(({ call, agent, title }) =>
      call ? [{ agent, title, tokens: call.context_tokens, window: call.context_window }] : [],
    )
    .map((call, index) => ({ ...call, number: index + 1, share: call.window ? call.tokens / call.window : 0 }))
  if (calls.length === 0) return null

  const agents = [...new Set(calls.map(({ agent }) => agent))].slice(0, MOST_LEGEND)
  const colours = coloursOf('agent', agents)
  const each = Math.ceil(calls.length / MOST_BARS)
  const bars = Array.from({ length: Math.ceil(calls.length / each) }, (_, index) => {
    const call = calls
      .slice(index * each, (index + 1) * each)
      .reduce((most, next) => (next.tokens > most.tokens ? next : most))
    return { ...call, fill: colours.get(call.agent) ?? 'var(--series-other)' }
  })
  const fullest = calls.reduce((most, call) => (call.share > most.share ? call : most))
  const description = [
    fullest.window
      ? `At most ${displayPercent(fullest.share)} of the ${displayShortCount(fullest.window)} window.`
      : "The model's window is unknown.",
    each > 1 && `Each bar is the largest of ${each} calls.`,
  ]
  return (
    <Card title="Context by call" description={description.filter(Boolean).join(' ')}>
      <ResponsiveContainer height={220}>
        <BarChart data={bars} title="Prompt tokens of each model call" margin={{ top: 16, right: 4 }}>
          <CartesianGrid {...GRID} />
          <XAxis {...AXIS} dataKey="number" minTickGap={16} />
          <YAxis {...AXIS} width={48} tickFormatter={displayShortCount} />
          <Tooltip
            {...TOOLTIP}
            content={({ payload }) => {
              const bar = payload[0]?.payload as (typeof bars)[number] | undefined
              return (
                bar && (
                  <ChartTooltip
                    title={`Call ${bar.number}: ${bar.title}`}
                    lines={[{ label: bar.agent, colour: bar.fill, value: `${displayCount(bar.tokens)} tokens` }]}
                    footer={bar.window && `${displayPercent(bar.share)} of the window`}
                  />
                )
              )
            }}
          />
          {fullest.window && fullest.share >= LEAST_SHARE_TO_DRAW_WINDOW && (
            <ReferenceLine
              y={fullest.window}
              ifOverflow="extendDomain"
              stroke="var(--rise)"
              strokeDasharray="4 4"
              label={{ value: 'Window', position: 'insideBottomRight', ...AXIS.tick }}
            />
          )}
          <Bar dataKey="tokens" maxBarSize={36} radius={[3, 3, 0, 0]} isAnimationActive={false} />
        </BarChart>
      </ResponsiveContainer>
      <ul className="row legend" aria-label="Agents">
        {agents.map((agent) => (
          <li key={agent}>
            <Label value={agent} colour={colours.get(agent)} />
          </li>
        ))}
      </ul>
    </Card>
  )
})
