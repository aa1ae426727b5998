import type { ReactNode } from 'react'
import { displayShortCount } from '../../../text/words.ts'
import { Label, Money } from '../../kit/cells.tsx'
import { displayDays } from '../../kit/format.ts'
import { Badge, Card } from '../../kit/layout.tsx'
import { type Column, Table } from '../../kit/table.tsx'
import type { Waste } from './kinds.tsx'

type Learnt = Waste['baselines'][number]
type Row = Pick<Learnt, 'business_path' | 'agent' | 'runs'> & { learnt?: Learnt }

const SOURCES = { history: 'Earlier runs', period: 'This period', pinned: 'Pinned' }

const COLUMNS: Column<Row>[] = [
  {
    key: 'business_path',
    header: 'Business path',
    value: (row) => row.business_path,
    cell: (row) => <Label value={row.business_path} />,
  },
  {
    key: 'agent',
    header: 'Agent',
    width: 140,
    value: ({ agent }) => agent,
    cell: ({ agent }) => <Label value={agent} />,
  },
  {
    key: 'source',
    header: 'Learnt from',
    width: 150,
    value: ({ learnt }) => learnt?.source,
    cell: ({ learnt }) => (learnt ? SOURCES[learnt.source] : <Badge tone="warning">Too little history</Badge>),
  },
  {
    key: 'days',
    header: 'Days',
    width: 200,
    value: ({ learnt }) => learnt?.first_day,
    cell: ({ learnt }) => learnt && displayDays(learnt.first_day, learnt.last_day),
  },
  { key: 'runs', header: 'Sample', numeric: true, width: 76, value: ({ runs }) => runs },
  { key: 'cycles', header: 'Cycles', numeric: true, width: 76, value: ({ learnt }) => learnt?.cycles },
  {
    key: 'prompt_tokens',
    header: 'Prompt tokens',
    numeric: true,
    width: 112,
    value: ({ learnt }) => learnt?.prompt_tokens,
    cell: ({ learnt }) => (learnt ? displayShortCount(learnt.prompt_tokens) : <Money usd={null} />),
  },
  {
    key: 'cost_usd',
    header: 'Cost',
    numeric: true,
    value: ({ learnt }) => learnt?.cost_usd,
    cell: ({ learnt }) => <Money usd={learnt?.cost_usd === '0' ? null : learnt?.cost_usd} />,
  },
]

export function Baselines({ baselines, unjudged }: Waste): ReactNode {
  const rows: Row[] = [...baselines.map((learnt) => ({ ...learnt, learnt })), ...unjudged]
  return (
    <Card title="Baselines" description="What each agent's runs are judged against: the medians of a sample." flush>
      <Table
        name="Baselines"
        rows={rows}
        columns={COLUMNS}
        rowKey={({ business_path, agent }) => JSON.stringify([business_path, agent])}
        sortParam="sort_baselines"
      />
    </Card>
  )
}
