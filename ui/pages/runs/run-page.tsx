import './runs.css'
import { GitCompareArrows } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import { usePathname } from 'wouter/use-browser-location'
import { displayDuration, displayTime } from '../../../text/units.ts'
import { displayCount, displayShortCount, plural } from '../../../text/words.ts'
import { type Answer, api, useAnswer } from '../../kit/api.ts'
import { LinkButton } from '../../kit/controls.tsx'
import { titleOf } from '../../kit/format.ts'
import { PageHeader, Stat, Stats } from '../../kit/layout.tsx'
import { QueryBoundary } from '../../kit/states.tsx'
import { Cost } from '../explore/totals.tsx'
import { RunFindings } from '../waste/run-findings.tsx'
import { ContextGrowth } from './context-growth.tsx'
import { compareHref, runHref } from './links.ts'
import { LeftOut } from './notices.tsx'
import { Shares } from './shares.tsx'
import { Timeline } from './timeline.tsx'

export type Run = Answer<(typeof api.runs)[':id']['$get']>
export type Span = Run['spans'][number]

const MOST_LINKED_RUNS = 12

export function RunPage(): ReactNode {
  // The router half decodes its parameters, after which an id with a % in it cannot be recovered.
  const encoded = usePathname().split('/')[2] ?? ''
  const id = new URLSearchParams(`id=${encoded.replace(/[+&]/g, encodeURIComponent)}`).get('id') ?? ''
  const run = useAnswer(api.runs[':id'], { param: { id: encoded } })
  return (
    <>
      <PageHeader
        title={`${titleOf(run.data?.kind ?? 'run')} ${id}`}
        description={run.data && <Facts run={run.data} />}
      >
        {run.isSuccess && (
          <LinkButton icon={GitCompareArrows} href={compareHref(id)}>
            Compare
          </LinkButton>
        )}
      </PageHeader>
      <QueryBoundary query={run} height={600}>
        {(answer) => (
          <>
            <Headline run={answer} />
            <LeftOut unpricedCalls={answer.unpriced_calls} />
            <RunFindings id={id} />
            <Timeline run={answer} />
            <div className="columns">
              <ContextGrowth run={answer} />
              <Shares run={answer} />
            </div>
          </>
        )}
      </QueryBoundary>
    </>
  )
}

function Facts({ run }: { run: Run }): ReactNode {
  const facts = [`${displayTime(run.start_time, run.timezone)} ${run.timezone}`, run.business_type, run.tenant]
  const related = run.kind === 'run' ? [run.session ?? []].flat() : run.runs
  return (
    <>
      {facts.filter(Boolean).join(' · ')}
      {related.length > 0 && (run.kind === 'run' ? ' · session' : ` · ${plural(related.length, 'run')}:`)}
      {related.slice(0, MOST_LINKED_RUNS).map((id) => (
        <span key={id}>
          {' '}
          <Link href={runHref(id)}>{id}</Link>
        </span>
      ))}
      {related.length > MOST_LINKED_RUNS && ' …'}
    </>
  )
}

function Headline({ run }: { run: Run }): ReactNode {
  const prompt = run.input_tokens + run.cache_read_tokens + run.cache_write_tokens
  return (
    <Stats>
      <Stat label="Cost" hint={plural(run.calls, 'model call')}>
        <Cost of={run} />
      </Stat>
      <Stat label="Duration" hint={`${plural(run.spans.length, 'span')} in ${plural(run.traces, 'trace')}`}>
        {displayDuration(run.duration_ms)}
      </Stat>
      <Stat label="Steps" hint={run.errors > 0 ? plural(run.errors, 'error') : 'No errors'}>
        {displayCount(run.steps)}
      </Stat>
      <Stat
        label="Prompt tokens"
        hint={`${displayShortCount(run.cache_read_tokens)} cache read, ${displayShortCount(run.cache_write_tokens)} written`}
      >
        {displayShortCount(prompt)}
      </Stat>
      <Stat label="Output tokens" hint="Reasoning included">
        {displayShortCount(run.output_tokens)}
      </Stat>
    </Stats>
  )
}
