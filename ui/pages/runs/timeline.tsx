import { ChevronDown, ChevronRight } from 'lucide-react'
import { type ReactNode, useMemo } from 'react'
import { flatSpan, SPAN_FIELDS } from '../../../text/runs.ts'
import { displayDuration } from '../../../text/units.ts'
import { displayShortCount, plural } from '../../../text/words.ts'
import { Money } from '../../kit/cells.tsx'
import { saveCsv } from '../../kit/download.ts'
import { Badge, Card } from '../../kit/layout.tsx'
import { type Column, Table } from '../../kit/table.tsx'
import { useUrlState } from '../../kit/url-state.ts'
import { Cost } from '../explore/totals.tsx'
import type { Run, Span } from './run-page.tsx'
import { TIME_COLOURS } from './shares.tsx'
import { SpanDetails } from './span-details.tsx'

const INDENT_PX = 14
const DEEPEST_INDENT = 8

/** A span's id is unique only within its trace. */
function keyOf({ trace_id, span_id }: Span): string {
  return `${span_id}.${trace_id}`
}

export function Timeline({ run }: { run: Run }): ReactNode {
  const { params, hrefWith, update } = useUrlState()
  const folded = useMemo(() => params.getAll('fold'), [params])
  const rows = useMemo(() => unfolded(run.spans, new Set(folded)), [run, folded])
  const dearest = useMemo(
    () => run.spans.reduce((most, span) => (Number(span.cost_usd) > Number(most.cost_usd) ? span : most)),
    [run],
  )
  const selected = run.spans.find((span) => keyOf(span) === params.get('span')) ?? dearest

  const toggle = (span: Span): ReactNode => {
    const key = keyOf(span)
    const isOpen = !folded.includes(key)
    const fold = (): void =>
      update({ fold: isOpen ? [...folded, key] : folded.filter((other) => other !== key) }, { replace: true })
    return (
      <span className="twig" style={{ marginLeft: Math.min(span.depth, DEEPEST_INDENT) * INDENT_PX }}>
        {span.descendants > 0 && (
          <button type="button" aria-expanded={isOpen} aria-label={`Spans beneath ${span.title}`} onClick={fold}>
            {isOpen ? <ChevronDown /> : <ChevronRight />}
          </button>
        )}
      </span>
    )
  }
  const name = (span: Span): ReactNode => (
    <span className="span-name" aria-current={span === selected || undefined} title={span.title}>
      <bdi className={span.not_billed ? 'truncate muted' : 'truncate'}>{span.title}</bdi>
      {span.error && <Badge tone="bad">Failed</Badge>}
      {span.not_billed && <Badge>{span.not_billed.outcome}</Badge>}
    </span>
  )
  const columns: Column<Span>[] = [
    { key: 'span', header: 'Span', width: 236, lead: toggle, cell: name },
    {
      key: 'timeline',
      header: `0 to ${displayDuration(run.duration_ms)}`,
      cell: (span) => <Bar span={span} total={run.duration_ms} />,
    },
    { key: 'duration', header: 'Time', numeric: true, width: 76, cell: (span) => displayDuration(span.duration_ms) },
    {
      key: 'context',
      header: 'Context',
      numeric: true,
      width: 68,
      cell: ({ call }) => call && displayShortCount(call.context_tokens),
    },
    {
      key: 'own',
      header: 'Own',
      numeric: true,
      width: 88,
      cell: (span) =>
        span.charges && (
          <Cost
            of={{ cost_usd: span.cost_usd, unpriced_calls: Number(!!span.call && span.call.price_status !== 'priced') }}
          />
        ),
    },
    {
      key: 'subtree',
      header: 'Subtree',
      numeric: true,
      width: 92,
      cell: (span) => span.descendants > 0 && <Money usd={span.subtree_cost_usd} />,
    },
  ]
  return (
    <div className="timeline">
      <Card title="Timeline" description="Choose a span to see its details." flush>
        <Table
          name="Spans"
          rows={rows}
          columns={columns}
          rowKey={keyOf}
          href={(span) => hrefWith({ span: keyOf(span) })}
          download={() => saveCsv('spans', run.spans.map(flatSpan), SPAN_FIELDS)}
          footer={plural(run.spans.length, 'span')}
        />
      </Card>
      <SpanDetails span={selected} run={run} />
    </div>
  )
}

function unfolded(spans: readonly Span[], folded: ReadonlySet<string>): readonly Span[] {
  if (folded.size === 0) return spans
  const shown: Span[] = []
  for (let index = 0; index < spans.length; index++) {
    const span = spans[index] as Span
    shown.push(span)
    if (folded.has(keyOf(span))) index += span.descendants
  }
  return shown
}

function Bar({ span, total }: { span: Span; total: number }): ReactNode {
  const percent = (ms: number, whole: number): string => `${Math.min(100, (ms / Math.max(1, whole)) * 100)}%`
  const part = span.call ? 'generation_ms' : span.kind === 'retrieval' ? 'retrieval_ms' : span.tool && 'tools_ms'
  const background = span.error ? 'var(--rise)' : part ? TIME_COLOURS[part] : 'var(--series-other)'
  return (
    <span className="track" role="img" aria-label={`Starts at ${displayDuration(span.offset_ms)}`}>
      <span style={{ left: percent(span.offset_ms, total), width: percent(span.duration_ms, total), background }}>
        {span.call?.first_token_ms && (
          <span
            style={{
              width: percent(span.call.first_token_ms, span.duration_ms),
              background: TIME_COLOURS.first_token_ms,
            }}
          />
        )}
      </span>
    </span>
  )
}
