import './explore.css'
import { TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { displayMoney, displayUsd } from '../../../text/money.ts'
import { displayCount, plural } from '../../../text/words.ts'
import { api } from '../../kit/api.ts'
import { Change, Money, Share, Sparkline } from '../../kit/cells.tsx'
import { COST_PARTS, coloursOf, OTHER_COLOUR } from '../../kit/colours.ts'
import { saveResponse } from '../../kit/download.ts'
import { perUnit, shareOf } from '../../kit/format.ts'
import { useScope } from '../../kit/scope.ts'
import type { Column } from '../../kit/table.tsx'
import type { Breakdown, Line } from './lines.ts'
import { Cost } from './totals.tsx'

const CSV_ONLY = [
  'previous_cost_usd',
  'cache_savings_usd',
  'calls',
  'unpriced_calls',
  'input_tokens',
  'cache_read_tokens',
  'cache_write_tokens',
  'output_tokens',
] as const

const COLOURED_VALUES = 8
const DIGIT_WIDTH = 8.5
const LEAST_WIDTH = 88

interface Context {
  lines: readonly Line[]
  total: Pick<Line, 'cost_usd' | 'other_cost_usd'>
  colourOfLine(line: Line): string | undefined
  currency?: string | undefined
}

/** The dearest values have colours, and the rest are "other", as in the chart. */
export function lineColours({ by: [dimension = ''], rows }: Breakdown): Context['colourOfLine'] {
  const colours = coloursOf(
    dimension,
    rows.slice(0, COLOURED_VALUES).map(({ values }) => values[0] ?? null),
  )
  return ({ paths, values }) => (paths ? undefined : (colours.get(values[0] ?? null) ?? OTHER_COLOUR))
}

/** Where the table holds only the dearest rows, the server writes the file. */
export function useWholeDownload({ by, more, rows }: Breakdown): { footer: string; download(): Promise<void> } | false {
  const scope = useScope()
  return (
    more && {
      footer: `The ${displayCount(rows.length)} dearest rows are listed. The download has them all.`,
      download: async () => saveResponse(await api.breakdown.csv.$get({ query: { ...scope, by } })),
    }
  )
}

/** An amount is never cut short. The longest is the largest, or the smallest above zero. */
function widthFor(amounts: (string | null)[]): number {
  const sizes = amounts.map(Number).filter((size) => size > 0)
  const extremes = sizes.length > 0 ? [Math.min(...sizes), Math.max(...sizes)] : []
  return Math.max(LEAST_WIDTH, ...extremes.map((size) => 14 + DIGIT_WIDTH * displayUsd(size.toFixed(12)).length))
}

/** The columns that follow a cost table's labels. */
export function costColumns({ lines, total, colourOfLine, currency }: Context): Column<Line>[] {
  const share = (line: Line): number => shareOf(line.cost_usd, total.cost_usd)
  const width = widthFor(lines.map((line) => line.cost_usd))
  const money = (key: string, header: string, amountOf: (line: Line) => string | null): Column<Line> => ({
    key,
    header,
    numeric: true,
    width: widthFor(lines.map(amountOf)),
    value: amountOf,
    cell: (line) => <Money usd={amountOf(line)} />,
  })
  const isUnpriced = (line: Line): boolean => line.unpriced_calls > 0 && Number(line.cost_usd) === 0
  const converted: Column<Line> = {
    key: `cost_${currency?.toLowerCase()}`,
    header: `In ${currency}`,
    numeric: true,
    width: width + 24,
    value: (line) => line.converted,
    cell: (line) => currency && line.converted && !isUnpriced(line) && displayMoney(line.converted, currency),
  }
  return [
    {
      key: 'cost_usd',
      header: 'Cost',
      numeric: true,
      width: width + 18,
      value: (line) => line.cost_usd,
      cell: costCell,
    },
    ...(currency ? [converted] : []),
    {
      key: 'share',
      header: 'Share',
      numeric: true,
      width: 116,
      value: (line) => share(line).toFixed(6),
      cell: (line) => <Share fraction={share(line)} colour={colourOfLine(line)} />,
    },
    {
      key: 'change',
      header: 'Change',
      numeric: true,
      width: 84,
      value: ({ cost_usd, previous_cost_usd }) =>
        Number(previous_cost_usd) === 0 ? null : (shareOf(cost_usd, previous_cost_usd) - 1).toFixed(6),
      cell: (line) => <Change before={line.previous_cost_usd} after={line.cost_usd} />,
    },
    {
      key: 'trend',
      header: 'Trend',
      numeric: true,
      width: 108,
      cell: (line) => <Sparkline values={line.sparkline} colour={colourOfLine(line)} />,
    },
    { key: 'runs', header: 'Runs', numeric: true, width: 84, value: (line) => line.runs },
    money('cost_per_run_usd', 'Per run', (line) => (isUnpriced(line) ? null : perUnit(line.cost_usd, line.runs ?? 0))),
    ...COST_PARTS.map(({ key, label }) => ({
      ...money(key, label, (line) => (isUnpriced(line) ? null : line[key])),
      csvOnly: key === 'other_cost_usd' && total.other_cost_usd === '0',
    })),
    ...CSV_ONLY.map((key) => ({ key, header: key, csvOnly: true, value: (line: Line) => line[key] })),
  ]
}

function costCell(line: Line): ReactNode {
  const note = `Leaves out ${plural(line.unpriced_calls, 'unpriced call')}`
  return (
    <span className="cost-cell">
      {line.unpriced_calls > 0 && Number(line.cost_usd) > 0 && (
        <span role="img" aria-label={note} title={note}>
          <TriangleAlert />
        </span>
      )}
      <Cost of={line} />
    </span>
  )
}
