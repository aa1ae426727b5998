import type { ReactNode } from 'react'
import { TIME_PARTS } from '../../../text/runs.ts'
import { displayDuration } from '../../../text/units.ts'
import { Label, Money } from '../../kit/cells.tsx'
import { COST_PARTS } from '../../kit/colours.ts'
import { Badge, Card } from '../../kit/layout.tsx'
import type { Run } from './run-page.tsx'

export const TIME_COLOURS: Record<keyof Run['time'], string> = {
  retrieval_ms: 'var(--series-1)',
  first_token_ms: 'var(--series-4)',
  generation_ms: 'var(--series-0)',
  tools_ms: 'var(--series-2)',
}

interface Part {
  label: string
  colour: string
  size: number
  shown: ReactNode
}

/** Where a run's time and money went, and which tools it used of those that it had. */
export function Shares({ run }: { run: Run }): ReactNode {
  const time = TIME_PARTS.map(({ key, label }) => ({
    label,
    colour: TIME_COLOURS[key],
    size: run.time[key],
    shown: displayDuration(run.time[key]),
  }))
  const cost = COST_PARTS.map(({ key, label, colour }) => ({
    label,
    colour,
    size: Number(run[key]),
    shown: <Money usd={run[key]} />,
  }))
  return (
    <Card title="Time, cost and tools">
      <div className="stack">
        <Split name="Time" parts={time} />
        <Split name="Cost by token class" parts={cost} />
        {run.tools.map(({ agent, used, unused }) => (
          <div key={agent} className="split">
            <h3>
              Tools of {agent ?? 'the run'}{' '}
              <span className="muted">
                {used.length} used{unused.length > 0 && ` of ${used.length + unused.length}`}
              </span>
            </h3>
            <div className="row tools">
              {used.map((name) => (
                <Badge key={name} tone="info">
                  {name}
                </Badge>
              ))}
              {unused.map((name) => (
                <Badge key={name}>{name} (unused)</Badge>
              ))}
            </div>
          </div>
        ))}
      </div>
    </Card>
  )
}

function Split({ name, parts }: { name: string; parts: Part[] }): ReactNode {
  const shown = parts.filter(({ size }) => size > 0)
  const total = shown.reduce((sum, { size }) => sum + size, 0)
  if (total === 0) return null
  return (
    <div className="split">
      <h3>{name}</h3>
      <div className="split-bar">
        {shown.map(({ label, colour, size }) => (
          <span key={label} style={{ flexGrow: (100 * size) / total, background: colour }} />
        ))}
      </div>
      <ul className="row legend" aria-label={name}>
        {shown.map(({ label, colour, shown: value }) => (
          <li key={label}>
            <Label value={label} colour={colour} /> <span className="number muted">{value}</span>
          </li>
        ))}
      </ul>
    </div>
  )
}
