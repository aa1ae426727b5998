import { Lightbulb } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import { Label, Share } from '../../kit/cells.tsx'
import { displayLabel, perUnit, shareOf, titleOf } from '../../kit/format.ts'
import { Card } from '../../kit/layout.tsx'
import { narrowed, useScope } from '../../kit/scope.ts'
import { type Column, Table } from '../../kit/table.tsx'
import { useUrlState } from '../../kit/url-state.ts'
import { Kind, kindColour, type Waste, Wasted } from './kinds.tsx'

type Cause = Waste['causes'][number]

const SHOWN_FIXES = 3

const keyOf = ({ kind, business_path, agent }: Cause): string => JSON.stringify([kind, business_path, agent])

/** The dearest causes, each with an example and what to do. */
export function Fixes({ causes }: Waste): ReactNode {
  return (
    <div className="fixes">
      {causes.slice(0, SHOWN_FIXES).map((cause) => (
        <Card
          key={keyOf(cause)}
          title={`${titleOf(cause.kind)} in ${displayLabel(cause.agent)}`}
          description={displayLabel(cause.business_path)}
        >
          <div className="fix">
            <div>
              <span className="fix-amount">
                <Wasted usd={cause.weekly_usd} unpriced={cause.example.unpriced} />
              </span>{' '}
              <span className="muted">a week</span>
            </div>
            <p>
              <Link href={cause.example.link}>The dearest run</Link>: {cause.example.evidence}
            </p>
            <p className="fix-advice">
              <Lightbulb />
              {cause.example.fix}
            </p>
          </div>
        </Card>
      ))}
    </div>
  )
}

export function Causes({ causes, total }: Waste): ReactNode {
  const { hrefWith } = useUrlState()
  const { where } = useScope()
  const money = (key: string, header: string, usd: (cause: Cause) => string): Column<Cause> => ({
    key,
    header,
    numeric: true,
    value: usd,
    cell: (cause) => <Wasted usd={usd(cause)} unpriced={cause.example.unpriced} />,
  })
  const columns: Column<Cause>[] = [
    { key: 'kind', header: 'Cause', width: 200, value: ({ kind }) => kind, cell: ({ kind }) => <Kind kind={kind} /> },
    {
      key: 'business_path',
      header: 'Business path',
      value: (cause) => cause.business_path,
      cell: (cause) => <Label value={cause.business_path} />,
    },
    {
      key: 'agent',
      header: 'Agent',
      width: 140,
      value: ({ agent }) => agent,
      cell: ({ agent }) => <Label value={agent} />,
    },
    { key: 'findings', header: 'Runs', numeric: true, width: 76, value: ({ findings }) => findings },
    money('per_run_usd', 'Per run', (cause) => perUnit(cause.wasted_usd, cause.findings) ?? '0'),
    money('wasted_usd', 'Wasted', (cause) => cause.wasted_usd),
    money('weekly_usd', 'A week', (cause) => cause.weekly_usd),
    {
      key: 'share',
      header: 'Share',
      numeric: true,
      width: 132,
      cell: (cause) => <Share fraction={shareOf(cause.wasted_usd, total.wasted_usd)} colour={kindColour(cause.kind)} />,
    },
    { key: 'fix', header: 'Fix', value: ({ example }) => example.fix, csvOnly: true },
  ]
  const href = ({ kind, business_path, agent }: Cause): string =>
    hrefWith({
      kind,
      offset: undefined,
      where: narrowed(narrowed(where, 'business_path', business_path), 'agent', agent),
    })
  return (
    <Card title="Causes" description="By weekly cost, so that a little waste in many runs shows." flush>
      <Table
        name="Causes"
        rows={causes}
        columns={columns}
        rowKey={keyOf}
        defaultSort="-weekly_usd"
        sortParam="sort_causes"
        href={href}
      />
    </Card>
  )
}
