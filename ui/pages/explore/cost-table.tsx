import { ChevronRight } from 'lucide-react'
import { type ReactNode, useMemo } from 'react'
import { plural } from '../../../text/words.ts'
import { api, useAnswer } from '../../kit/api.ts'
import { Label } from '../../kit/cells.tsx'
import { SearchBox, Segmented } from '../../kit/controls.tsx'
import { displayLabel, titleOf } from '../../kit/format.ts'
import { Card } from '../../kit/layout.tsx'
import { narrowed, useScope } from '../../kit/scope.ts'
import { Empty, QueryBoundary } from '../../kit/states.tsx'
import { type Column, Table } from '../../kit/table.tsx'
import { useUrlParam, useUrlState } from '../../kit/url-state.ts'
import { costColumns, lineColours, useWholeDownload } from './cost-columns.tsx'
import { type Breakdown, type Line, lineKey, linesOf, nested, pathTree } from './lines.ts'
import { useCurrency } from './totals.tsx'
import { useView } from './view.ts'

const LAYOUTS = [
  { value: 'tree', label: 'Tree' },
  { value: 'list', label: 'List' },
] as const
/** A tree of up to so many lines starts open. */
const LINES_SHOWN_OPEN = 50
/** A branch narrows the view with a filter for each of its paths. */
const MAX_BRANCH_FILTERS = 60
const INDENT = 18

/** The lines of one level, with their cost in the settings' currency when there is one. */
function useLines(answer: Breakdown | undefined): Line[] {
  const currency = useCurrency()
  const enabled = currency !== undefined && answer?.more === false
  const { data, isPlaceholderData } = useAnswer(
    api.cost,
    { query: { ...useScope(), by: answer?.by, currency } },
    { enabled },
  )
  const report = enabled && !isPlaceholderData && data
  return useMemo(() => {
    const costs = report
      ? report.rows.map((row) => [lineKey(report.by.map((name) => row[name])), row.cost] as const)
      : null
    return linesOf(answer?.rows ?? [], costs ? new Map(costs) : undefined)
  }, [answer, report])
}

export function CostTable(): ReactNode {
  const scope = useScope()
  const { by, second } = useView()
  const [layout, setLayout] = useUrlParam('layout', 'tree', ['tree', 'list'])
  const [find, setFind] = useUrlParam('find', '')
  const first = useAnswer(api.breakdown, { query: { ...scope, by } })
  const both = useAnswer(api.breakdown, { query: { ...scope, by: [by, second] } }, { enabled: second !== '' })
  const actions = (
    <>
      <SearchBox label="Find in the table" value={find} onChange={(text) => setFind(text, { replace: true })} />
      {by === 'business_path' && <Segmented label="Layout" value={layout} options={LAYOUTS} onChange={setLayout} />}
    </>
  )
  const table = (answer: Breakdown, finer?: Breakdown): ReactNode => (
    <Lines
      answer={answer}
      finer={finer?.by[0] === answer.by[0] ? finer : undefined}
      asTree={layout === 'tree' && answer.by[0] === 'business_path' && !answer.more && find === ''}
      find={find.trim().toLowerCase()}
    />
  )
  const title = `Cost by ${[by, second].filter(Boolean).map(titleOf).join(' and ').toLowerCase()}`
  return (
    <Card title={title} actions={actions} flush>
      <QueryBoundary query={first} height={320}>
        {(answer) =>
          second ? <QueryBoundary query={both}>{(finer) => table(answer, finer)}</QueryBoundary> : table(answer)
        }
      </QueryBoundary>
    </Card>
  )
}

function Lines(props: { answer: Breakdown; finer: Breakdown | undefined; asTree: boolean; find: string }): ReactNode {
  const { answer, finer, asTree, find } = props
  const { by } = finer ?? answer
  const whole = useWholeDownload(finer ?? answer)
  const scope = useScope()
  const { params, hrefWith, update } = useUrlState()
  const { hrefOfValues } = useView()
  const currency = useCurrency()
  const [upper, lower] = [useLines(answer), useLines(finer)]
  const branches = useAnswer(api.branches, { query: scope }, { enabled: asTree })
  const branchRuns = branches.isPlaceholderData ? undefined : branches.data
  const lines = useMemo(() => {
    const all = [...upper, ...lower]
    if (asTree) return pathTree(all, new Map(branchRuns?.map(({ branch, runs }) => [branch, runs])))
    const matches = all.filter(({ values }) => values.some((value) => displayLabel(value).toLowerCase().includes(find)))
    const needed = new Set(matches.flatMap(({ key, parent }) => [key, parent]))
    return all.filter(({ key }) => needed.has(key))
  }, [upper, lower, asTree, branchRuns, find])
  if (lines.length === 0) return <Empty title="No row matches" />

  const parents = new Set(lines.map(({ parent }) => parent))
  const toggled = params.getAll('toggled')
  const isOpen = ({ key }: Line): boolean => lines.length <= LINES_SHOWN_OPEN !== toggled.includes(key)
  const toggle = ({ key }: Line): void =>
    update(
      { toggled: toggled.includes(key) ? toggled.filter((each) => each !== key) : [...toggled, key] },
      { replace: true },
    )
  const lead = (line: Line): ReactNode => {
    const style = { marginLeft: line.depth * INDENT - 6 }
    if (!parents.has(line.key)) return <span className="tree-toggle" style={style} />
    return (
      <button
        type="button"
        className="tree-toggle"
        style={style}
        aria-label={`Rows under ${displayLabel(line.values[0] ?? null)}`}
        aria-expanded={isOpen(line)}
        onClick={() => toggle(line)}
      >
        <ChevronRight />
      </button>
    )
  }

  const [dimension = '', second] = by
  const colourOfLine = lineColours(answer)
  const columns: Column<Line>[] = [
    {
      key: dimension,
      header: by.map(titleOf).join(' / '),
      value: (line) => line.values[0],
      cell: (line) => <Label value={line.label} colour={line.values.length === 1 ? colourOfLine(line) : undefined} />,
      lead: parents.size > 1 ? lead : undefined,
    },
    ...(second ? [{ key: second, header: second, csvOnly: true, value: (line: Line) => line.values[1] }] : []),
    ...costColumns({ lines, total: answer.total, colourOfLine, currency: upper[0]?.converted && currency }),
  ]
  const href = ({ paths, values }: Line): string | undefined => {
    if (paths === undefined) return hrefOfValues(values)
    if (paths.length <= MAX_BRANCH_FILTERS) return hrefWith({ where: narrowed(scope.where, dimension, ...paths) })
  }
  // Only the finest rows are downloaded, so that the file adds up to the total.
  const finest = lines.filter(({ paths, values }) => paths === undefined && values.length === by.length)
  return (
    <Table
      name={`Cost by ${by.map(titleOf).join(' and ').toLowerCase()}`}
      rows={lines}
      columns={columns}
      rowKey={({ key }) => key}
      defaultSort="-cost_usd"
      href={href}
      arrange={(sorted) => nested(sorted, isOpen)}
      allRows={async () => finest}
      footer={plural(finest.length, 'row')}
      {...whole}
    />
  )
}
