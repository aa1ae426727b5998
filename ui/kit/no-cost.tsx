import { CalendarSearch } from 'lucide-react'
import type { ReactNode } from 'react'
import { LinkButton } from './controls.tsx'
import { displayDays } from './format.ts'
import { Card } from './layout.tsx'
import { periodChanges } from './period-picker.tsx'
import { useAccess } from './session.ts'
import { Snippet } from './snippet.tsx'
import { Empty } from './states.tsx'
import { useUrlState } from './url-state.ts'

const LABELS = `span.setAttributes({
  business_type: 'refund',
  tenant_id: 'acme',
  'gen_ai.agent.name': 'triage',
})`

/** For an answer with `data_days`: where the data is, or how to send the first. */
export function NoCost({ days }: { days: { first: string; last: string } | null }): ReactNode {
  const { params, hrefWith } = useUrlState()
  const { seesAllTenants } = useAccess()
  if (days === null && seesAllTenants) return <FirstSpans />
  const filtered = params.has('where')
  const action = days && (
    <>
      <LinkButton variant="primary" href={hrefWith(periodChanges({ period: 'all' }))}>
        Show those dates
      </LinkButton>
      {filtered && <LinkButton href={hrefWith({ where: undefined })}>Remove the filters</LinkButton>}
    </>
  )
  return (
    <Card>
      <Empty
        icon={CalendarSearch}
        title={`No cost in this period${filtered ? ' matches the filters' : ''}`}
        action={action}
      >
        {days ? `There is data for ${displayDays(days.first, days.last)}.` : 'Nothing has been recorded yet.'}
      </Empty>
    </Card>
  )
}

function FirstSpans(): ReactNode {
  return (
    <Card title="Send your first spans" description="The warehouse is empty. Cost shows here as soon as spans arrive.">
      <div className="columns">
        <div className="stack">
          <Snippet
            title="Point an OpenTelemetry exporter here"
            text={`export OTEL_EXPORTER_OTLP_ENDPOINT=${location.origin}`}
          />
          <Snippet title="Or load a file of spans" text={`spanledger import spans.jsonl --url ${location.origin}`} />
          <Snippet title="Or look around sample data first" text="spanledger demo --port 8080" />
        </div>
        <Snippet title="Label the root span; the calls beneath it inherit the labels" text={LABELS} />
      </div>
    </Card>
  )
}
