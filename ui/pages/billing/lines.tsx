import type { UseQueryResult } from '@tanstack/react-query'
import { Check, Layers } from 'lucide-react'
import type { ReactNode } from 'react'
import { displayShortCount, plural } from '../../../text/words.ts'
import { Label } from '../../kit/cells.tsx'
import { Button } from '../../kit/controls.tsx'
import { titleOf } from '../../kit/format.ts'
import { Badge, Card } from '../../kit/layout.tsx'
import { Popover } from '../../kit/popover.tsx'
import { QueryBoundary } from '../../kit/states.tsx'
import { type Column, Table } from '../../kit/table.tsx'
import { useUrlState } from '../../kit/url-state.ts'
import { lineRunsHref } from '../runs/links.ts'
import { Amount } from './amount.tsx'
import { type Line, type Preview, saveStatement, useStatementQuery } from './statement.ts'

type Grouping = Preview['by'][number]

const GROUPINGS: readonly Grouping[] = [
  'tenant',
  'cost_centre',
  'business_type',
  'business_path',
  'agent',
  'step',
  'provider',
  'model',
  'service',
  'environment',
  'day',
]

const LABEL_WIDTHS: Partial<Record<Grouping, number>> = {
  business_path: 290,
  cost_centre: 130,
  model: 160,
  provider: 120,
  day: 120,
}

const CHARGES = [
  ['input', 'Input'],
  ['cache_read', 'Cache read'],
  ['cache_write', 'Cache write'],
  ['output', 'Output'],
  ['fees', 'Fees'],
] as const

export function TenantsCard({ preview }: { preview: Preview }): ReactNode {
  const { hrefWith } = useUrlState()
  return (
    <Card title="By tenant" description="Choose a tenant for its own statement." flush>
      <LineTable
        name="Statement by tenant"
        preview={preview}
        sortParam="tenant_sort"
        href={({ tenant }) => hrefWith({ tenant: tenant ?? '' })}
      />
    </Card>
  )
}

export function LinesCard({ preview }: { preview: UseQueryResult<Preview> }): ReactNode {
  const query = useStatementQuery()
  return (
    <Card
      title="Lines"
      description="As in the downloads. Tokens stand beside each amount. Choose a line for its runs."
      actions={<GroupingMenu by={preview.data?.by ?? []} />}
      flush
    >
      <QueryBoundary query={preview}>
        {(answer) => (
          <LineTable
            name="Statement lines"
            preview={answer}
            sortParam="sort"
            href={(line) => lineRunsHref(answer, line, query.tenant)}
          />
        )}
      </QueryBoundary>
    </Card>
  )
}

function GroupingMenu({ by }: { by: readonly Grouping[] }): ReactNode {
  const { params, update } = useUrlState()
  const chosen = params.get('by')?.split(',') ?? by
  const toggle = (name: Grouping): void =>
    update({ by: GROUPINGS.filter((each) => chosen.includes(each) !== (each === name)).join(',') })
  return (
    <Popover label="Group by" trigger={<Button icon={Layers}>Group by</Button>} align="end">
      {() => (
        <div className="billing-menu">
          {GROUPINGS.map((name) => (
            <button
              key={name}
              type="button"
              className="menu-item"
              aria-pressed={chosen.includes(name)}
              onClick={() => toggle(name)}
            >
              {titleOf(name)}
              {chosen.includes(name) && <Check />}
            </button>
          ))}
        </div>
      )}
    </Popover>
  )
}

interface LineTableProps {
  name: string
  preview: Preview
  sortParam: string
  href?(line: Line): string | undefined
}

function LineTable({ preview, ...table }: LineTableProps): ReactNode {
  const query = useStatementQuery()
  const { lines, line_count, by } = preview
  const footer =
    line_count === lines.length
      ? plural(line_count, 'line')
      : `The first ${plural(lines.length, 'line')}. Downloads have them all.`
  const positions = new Map(lines.map((line, position) => [line, String(position)]))
  return (
    <Table
      {...table}
      rows={lines}
      columns={columnsOf(preview)}
      rowKey={(line) => positions.get(line) ?? ''}
      download={() => saveStatement({ ...query, by: by.join(',') }, 'csv')}
      footer={footer}
    />
  )
}

/** The amount comes before its parts, so that it stays in view however many labels there are. */
function columnsOf({ by, lines, currency, period, cost_usd }: Preview): Column<Line>[] {
  const isOneTenants = cost_usd === undefined && by.length > 1
  const labels = by.filter((name) =>
    name === 'tenant' ? !isOneTenants : name !== 'cost_centre' || lines.some((line) => line.cost_centre),
  )
  const kind: Column<Line> = {
    key: 'kind',
    header: 'For',
    width: 140,
    value: (line) => `${line.month} ${line.kind}`,
    cell: (line) => <Kind line={line} period={period} />,
  }
  const amount: Column<Line> = {
    key: 'amount',
    header: 'Amount',
    numeric: true,
    width: 116,
    value: (line) => line.amount,
    cell: (line) =>
      line.unpriced_calls > 0 && line.amount_usd === '0' ? (
        <Badge tone="warning">Unpriced</Badge>
      ) : (
        <strong>
          <Amount value={line.amount} currency={currency} />
        </strong>
      ),
  }
  const charges = CHARGES.filter(([name]) => name !== 'fees' || lines.some((line) => Number(line.fees_amount) !== 0))
  return [
    ...labels.map(labelColumn),
    ...(lines.some((line) => line.kind !== 'usage' || line.month !== period) ? [kind] : []),
    amount,
    ...charges.map(
      ([name, header]): Column<Line> => ({
        key: `${name}_amount`,
        header,
        numeric: true,
        width: 120,
        value: (line) => line[`${name}_amount`],
        cell: (line) => <Charge line={line} name={name} currency={currency} />,
      }),
    ),
    ...(labels.length > 1 ? [] : [{ key: 'calls', header: 'Calls', numeric: true, value: (line: Line) => line.calls }]),
  ]
}

function labelColumn(name: Grouping): Column<Line> {
  return {
    key: name,
    header: titleOf(name),
    width: LABEL_WIDTHS[name],
    value: (line) => line[name],
    cell: (line) =>
      line[name] || name === 'tenant' ? <Label value={line[name] ?? null} /> : <span className="muted">–</span>,
  }
}

function Charge(props: { line: Line; name: (typeof CHARGES)[number][0]; currency: string }): ReactNode {
  const { line, name, currency } = props
  const tokens = name === 'fees' ? 0 : line[`${name}_tokens`]
  return (
    <>
      {tokens !== 0 && (
        <span className="billing-tokens number muted" title={plural(tokens, 'token')}>
          {displayShortCount(tokens)}{' '}
        </span>
      )}
      <Amount value={line[`${name}_amount`]} currency={currency} />
    </>
  )
}

function Kind({ line: { kind, month, description }, period }: { line: Line; period: string }): ReactNode {
  const when = month === period ? '' : ` ${month}`
  if (kind === 'usage') return <span className="muted">Usage{when}</span>
  return (
    <span title={description ?? undefined}>
      <Badge tone={kind === 'adjustment' ? 'warning' : 'neutral'}>
        {kind === 'adjustment' ? 'Adjusts' : 'Shared'}
        {when}
      </Badge>
    </span>
  )
}
