import './runs.css'
import { GitCompareArrows } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import { displayCost, displayPair } from '../../../text/runs.ts'
import { displayBytes, displayDuration } from '../../../text/units.ts'
import { displayCount, displayShortCount, plural } from '../../../text/words.ts'
import { type Answer, api, useAnswer } from '../../kit/api.ts'
import { Change, Label } from '../../kit/cells.tsx'
import { signedUsd, titleOf } from '../../kit/format.ts'
import { Card, PageHeader, Stat, Stats } from '../../kit/layout.tsx'
import { Empty, QueryBoundary } from '../../kit/states.tsx'
import { type Column, Table } from '../../kit/table.tsx'
import { useUrlState } from '../../kit/url-state.ts'
import { Cost } from '../explore/totals.tsx'
import { IdForm } from './id-form.tsx'
import { runHref } from './links.ts'
import { LeftOut } from './notices.tsx'

type Comparison = Answer<typeof api.compare.$get>
type Row = Comparison['by_agent'][number]
type Side = NonNullable<Row['a']>

export function ComparePage(): ReactNode {
  const { params, update } = useUrlState()
  const [a, b] = [params.get('a') ?? '', params.get('b') || undefined]
  const comparison = useAnswer(api.compare, { query: { a, b } }, { enabled: a !== '' })
  return (
    <>
      <PageHeader title="Compare" description={b === undefined && comparison.data?.baseline}>
        <IdForm label="A run" value={a} onSubmit={(id) => update({ a: id || undefined })} />
        <IdForm label="Another run, or its baseline" value={b} onSubmit={(id) => update({ b: id || undefined })} />
      </PageHeader>
      {a === '' ? (
        <Card>
          <Empty icon={GitCompareArrows} title="Choose what to compare">
            Enter an id above, or tick one or two on the <Link href="/runs">list of runs</Link>.
          </Empty>
        </Card>
      ) : (
        <QueryBoundary query={comparison} height={500}>
          {(answer) => <Sides comparison={answer} />}
        </QueryBoundary>
      )}
    </>
  )
}

function Sides({ comparison }: { comparison: Comparison }): ReactNode {
  const { a, b, baseline, change_usd } = comparison
  const side = (label: string, run: Comparison['a']): ReactNode => (
    <Stat
      label={label}
      hint={
        <>
          <Link className="link id" href={runHref(run.id)}>
            {run.id}
          </Link>{' '}
          · {plural(run.steps, 'step')} · {displayDuration(run.duration_ms)}
        </>
      }
    >
      <Cost of={run} />
    </Stat>
  )
  return (
    <>
      <Stats>
        {side(baseline ? 'Baseline' : 'First run', a)}
        {side(baseline ? 'This run' : 'Second run', b)}
        <Stat label="Difference">
          {signedUsd(change_usd)}
          <Change before={a.cost_usd} after={b.cost_usd} />
        </Stat>
      </Stats>
      <LeftOut unpricedCalls={a.unpriced_calls + b.unpriced_calls} />
      {(['agent', 'step', 'tool'] as const).map(
        (by) =>
          comparison[`by_${by}`].length > 0 && (
            <Card key={by} title={`By ${by}`} flush>
              <Table
                name={`By ${by}`}
                rows={comparison[`by_${by}`]}
                columns={columnsOf(by)}
                rowKey={({ agent, name }) => JSON.stringify([agent, name])}
                sortParam={`sort_${by}`}
              />
            </Card>
          ),
      )}
    </>
  )
}

/** One column on screen, and one for each side in the file. */
function pair(key: keyof Side, header: string, display: (side: Side) => string): Column<Row>[] {
  const cell = (row: Row): ReactNode => {
    const text = displayPair(row.a ?? undefined, row.b ?? undefined, display)
    return <span className={text.includes('→') ? undefined : 'muted'}>{text}</span>
  }
  return [
    { key, header, numeric: true, width: key === 'cost_usd' || key === 'result_bytes' ? 170 : 136, cell },
    ...(['a', 'b'] as const).map((side) => ({
      key: `${side}_${key}`,
      header,
      value: (row: Row) => row[side]?.[key],
      csvOnly: true,
    })),
  ]
}

function columnsOf(by: 'agent' | 'step' | 'tool'): Column<Row>[] {
  const name: Column<Row> = {
    key: by,
    header: titleOf(by),
    value: (row) => row.name,
    cell: (row) => <Label value={row.name} />,
  }
  const agent: Column<Row> = {
    key: 'agent',
    header: 'Agent',
    value: (row) => row.agent,
    cell: (row) => <Label value={row.agent} />,
  }
  const labels = by === 'agent' ? [agent] : [name, agent]
  if (by === 'tool') {
    return [
      ...labels,
      ...pair('tool_calls', 'Calls', (side) => displayCount(side.tool_calls)),
      ...pair('errors', 'Errors', (side) => displayCount(side.errors)),
      ...pair('result_bytes', 'Results', (side) => displayBytes(side.result_bytes)),
    ]
  }
  return [
    ...labels,
    ...pair('cycles', 'Cycles', (side) => displayCount(side.cycles)),
    ...pair('prompt_tokens', 'Prompt tokens', (side) => displayShortCount(side.prompt_tokens)),
    ...pair('output_tokens', 'Output tokens', (side) => displayShortCount(side.output_tokens)),
    ...pair('cost_usd', 'Cost', (side) => displayCost(side.cost_usd, side.unpriced_calls)),
    {
      key: 'change_usd',
      header: 'Difference',
      numeric: true,
      width: 116,
      value: (row) => row.change_usd,
      cell: (row) => <strong>{signedUsd(row.change_usd)}</strong>,
    },
  ]
}
