import type { ReactNode } from 'react'
import { displayUsd } from '../../../text/money.ts'
import { displayPercent, displayPeriod, plural } from '../../../text/words.ts'
import { Label, Money } from '../../kit/cells.tsx'
import { Segmented } from '../../kit/controls.tsx'
import { displayDay, shareOf, signedUsd } from '../../kit/format.ts'
import { Badge, Card, Notice, Stat, Stats } from '../../kit/layout.tsx'
import { type Column, Table } from '../../kit/table.tsx'
import { useUrlParam } from '../../kit/url-state.ts'
import type { GapRow, Reconciliation } from './bills.ts'

type Gap = Reconciliation['providers'][number]

const FINDINGS = 3
const SHOWN = [
  { value: 'all', label: 'All' },
  { value: 'gaps', label: 'Gaps only' },
] as const

const PROVIDER: Column<Gap> = { key: 'provider', header: 'Provider', width: 104, value: (row) => row.provider }

const AMOUNTS: Column<Gap>[] = [
  ...(['billed_usd', 'metered_usd'] as const).map((key) => ({
    key,
    header: key === 'billed_usd' ? 'Billed' : 'Metered',
    numeric: true,
    value: (row: Gap) => row[key],
    cell: (row: Gap) => <Money usd={row[key]} />,
  })),
  { key: 'gap_usd', header: 'Gap', numeric: true, value: (row) => row.gap_usd, cell: (row) => <GapAmount {...row} /> },
  { key: 'unpriced_calls', header: 'Unpriced calls', csvOnly: true, value: (row) => row.unpriced_calls },
]

const ROW_COLUMNS: Column<GapRow>[] = [
  { key: 'day', header: 'Day', width: 124, value: (row) => row.day, cell: (row) => displayDay(row.day) },
  PROVIDER,
  { key: 'model', header: 'Model', width: 220, value: (row) => row.model, cell: (row) => <Label value={row.model} /> },
  ...AMOUNTS,
  {
    key: 'causes',
    header: 'Likely cause',
    value: ({ causes }) => causes.map(({ title }) => title).join('; '),
    cell: (row) => <Causes row={row} />,
  },
  { key: 'evidence', header: 'Evidence', csvOnly: true, value: evidenceOf },
]

function evidenceOf({ causes }: GapRow): string {
  return causes.map(({ evidence }) => evidence).join(' ')
}

function GapAmount({ gap_usd }: Pick<Gap, 'gap_usd'>): ReactNode {
  return (
    <data className={gap_usd === '0' ? 'number muted' : 'number'} value={gap_usd} title={`${gap_usd} USD`}>
      {signedUsd(gap_usd)}
    </data>
  )
}

function Causes({ row }: { row: GapRow }): ReactNode {
  if (row.causes.length === 0) {
    return row.gap_usd === '0' ? <Badge tone="good">Matches</Badge> : <span className="muted">None found</span>
  }
  return (
    <span className="gap-cause" title={evidenceOf(row)}>
      {row.causes.map(({ kind, title }) => (
        <Badge key={kind} tone={kind === 'rounding' ? 'good' : 'warning'}>
          {title}
        </Badge>
      ))}
      <span className="truncate muted">{evidenceOf(row)}</span>
    </span>
  )
}

function keyOf({ provider, day, model }: GapRow): string {
  return `${provider} ${day} ${model}`
}

function LargestGaps({ gaps }: { gaps: GapRow[] }): ReactNode {
  const largest = gaps.toSorted((a, b) => Math.abs(Number(b.gap_usd)) - Math.abs(Number(a.gap_usd))).slice(0, FINDINGS)
  return (
    <Card title="Largest gaps">
      {largest.length === 0 && <p className="muted">Every day and model matches its bill.</p>}
      <ol className="gap-findings">
        {largest.map((row) => (
          <li key={keyOf(row)}>
            <div>
              <span className="truncate">
                {displayDay(row.day)} · <bdi>{row.provider}</bdi> · <bdi>{row.model}</bdi>
              </span>
              <GapAmount {...row} />
            </div>
            <p className="muted">{evidenceOf(row) || 'The data shows no cause.'}</p>
          </li>
        ))}
      </ol>
    </Card>
  )
}

export function Gaps({ answer }: { answer: Reconciliation }): ReactNode {
  const { period, total, providers, rows, without_bill } = answer
  const [shown, setShown] = useUrlParam('show', 'all', ['all', 'gaps'])
  const gaps = rows.filter(({ gap_usd, causes }) => gap_usd !== '0' && causes[0]?.kind !== 'rounding')
  const unbilled = without_bill.map(({ provider, metered_usd }) => `${provider} ${displayUsd(metered_usd)}`)
  return (
    <>
      <Stats>
        <Stat label="Billed" hint={period && `${displayPeriod(period, 'UTC')}, UTC`}>
          <Money usd={total.billed_usd} />
        </Stat>
        <Stat
          label="Metered"
          hint={total.unpriced_calls > 0 && `Without ${plural(total.unpriced_calls, 'unpriced call')}`}
        >
          <Money usd={total.metered_usd} />
        </Stat>
        <Stat label="Gap" hint={`${displayPercent(Math.abs(shareOf(total.gap_usd, total.billed_usd)))} of billed`}>
          <GapAmount {...total} />
        </Stat>
      </Stats>
      {unbilled.length > 0 && <Notice>Left out, as no bill is loaded for them: {unbilled.join(', ')}.</Notice>}
      <div className="columns">
        <Card flush title="By provider">
          <Table
            name="Gaps by provider"
            rows={providers}
            columns={[PROVIDER, ...AMOUNTS]}
            rowKey={({ provider }) => provider}
            sortParam="provider_sort"
            footer={plural(providers.length, 'provider')}
          />
        </Card>
        <LargestGaps gaps={gaps} />
      </div>
      <Card
        flush
        title="By day and model"
        description="The gap is billed less metered."
        actions={<Segmented label="Rows" value={shown} options={SHOWN} onChange={setShown} />}
      >
        <Table
          name="Gaps by day and model"
          rows={shown === 'gaps' ? gaps : rows}
          columns={ROW_COLUMNS}
          rowKey={keyOf}
          sortParam="gap_sort"
        />
      </Card>
    </>
  )
}
