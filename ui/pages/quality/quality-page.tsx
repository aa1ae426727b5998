import './quality.css'
import Big from 'big.js'
import { ChevronRight, CircleCheck } from 'lucide-react'
import type { ReactNode } from 'react'
import { displayUsd } from '../../../text/money.ts'
import { displayCount, displayPercent, plural } from '../../../text/words.ts'
import { type Answer, api, useAnswer } from '../../kit/api.ts'
import { Money } from '../../kit/cells.tsx'
import { DownloadButton } from '../../kit/controls.tsx'
import { saveCsv } from '../../kit/download.ts'
import { displayDay, displayLabel, shareOf } from '../../kit/format.ts'
import { Badge, Card, PageHeader, Stat, Stats, type Tone } from '../../kit/layout.tsx'
import { NoCost } from '../../kit/no-cost.tsx'
import { PeriodPicker } from '../../kit/period-picker.tsx'
import { usePeriod } from '../../kit/scope.ts'
import { Snippet } from '../../kit/snippet.tsx'
import { Empty, QueryBoundary } from '../../kit/states.tsx'
import { useUrlParam } from '../../kit/url-state.ts'

type Report = Answer<typeof api.quality.$get>
type Finding = Report['findings'][number]

const SEVERITIES: Record<Finding['severity'], { label: string; tone: Tone }> = {
  error: { label: 'Cost missing', tone: 'bad' },
  warning: { label: 'Check', tone: 'warning' },
  info: { label: 'Note', tone: 'neutral' },
}
const CSV_COLUMNS = ['severity', 'kind', 'subject', 'title', 'calls', 'at_stake_usd', 'share', 'last_day', 'detail']

export function QualityPage(): ReactNode {
  const report = useAnswer(api.quality, { query: usePeriod('all') })
  return (
    <>
      <PageHeader title="Data quality" description="What is unpriced, unattributed or missing, and the fix.">
        <PeriodPicker fallback="all" />
      </PageHeader>
      <QueryBoundary query={report} empty={({ data_days }) => data_days !== undefined && <NoCost days={data_days} />}>
        {(answer) => (
          <>
            <Coverage report={answer} />
            <Findings report={answer} />
          </>
        )}
      </QueryBoundary>
    </>
  )
}

/** Never rounded up to 100% while something is missing. */
function displayCoverage(missing: string | number, whole: string | number): string {
  const share = shareOf(missing, whole)
  return share === 0 ? displayPercent(1) : `${(Math.min(Math.round((1 - share) * 1000), 999) / 10).toFixed(1)}%`
}

function Coverage({ report: { total, unattributed, double_counting_removed } }: { report: Report }): ReactNode {
  const { wrapper, duplicate } = double_counting_removed
  return (
    <Stats>
      <Stat
        label="Calls priced"
        hint={`${displayCount(total.unpriced_calls)} of ${displayCount(total.calls)} unpriced`}
      >
        {displayCoverage(total.unpriced_calls, total.calls)}
      </Stat>
      {Object.entries(unattributed).map(([name, { calls, cost_usd }]) => (
        <Stat
          key={name}
          label={`Calls with ${name === 'agent' ? 'an' : 'a'} ${name.replace('_', ' ')}`}
          hint={calls === 0 ? 'None is missing' : `${displayUsd(cost_usd)} has none`}
        >
          {displayCoverage(calls, total.calls)}
        </Stat>
      ))}
      <Stat label="Not counted twice" hint={`in ${plural(wrapper.spans + duplicate.spans, 'span')}`}>
        <Money usd={new Big(wrapper.cost_usd).plus(duplicate.cost_usd).toFixed()} />
      </Stat>
    </Stats>
  )
}

function Findings({ report: { findings, omitted_findings } }: { report: Report }): ReactNode {
  const keyOf = ({ kind, subject }: Finding): string => `${kind}:${subject}`
  const [open, setOpen] = useUrlParam('finding', findings[0] ? keyOf(findings[0]) : '')
  if (findings.length === 0) {
    return (
      <Card>
        <Empty icon={CircleCheck} title="Nothing to fix">
          Every call in this period has a price and an owner.
        </Empty>
      </Card>
    )
  }
  const download = (
    <DownloadButton variant="ghost" save={() => saveCsv('data-quality', findings, CSV_COLUMNS)}>
      Download CSV
    </DownloadButton>
  )
  const omitted = omitted_findings > 0 ? ` ${plural(omitted_findings, 'lesser finding')} left out.` : ''
  return (
    <Card title="Findings" description={`The most serious first.${omitted}`} actions={download} flush>
      <ul className="quality-findings">
        {findings.map((finding) => {
          const isOpen = keyOf(finding) === open
          const { label, tone } = SEVERITIES[finding.severity]
          return (
            <li key={keyOf(finding) + finding.title}>
              <button
                type="button"
                aria-expanded={isOpen}
                onClick={() => setOpen(isOpen ? '' : keyOf(finding), { replace: true })}
              >
                <ChevronRight />
                <strong>{finding.title}</strong>
                {finding.at_stake_usd !== null && <Money usd={finding.at_stake_usd} />}
                <Badge tone={tone}>{label}</Badge>
              </button>
              {isOpen && <Remedy finding={finding} />}
            </li>
          )
        })}
      </ul>
    </Card>
  )
}

function Remedy({ finding: { detail, services, last_day, fixes } }: { finding: Finding }): ReactNode {
  const senders = services.map(({ service, calls }) => `${displayLabel(service)} (${displayCount(calls)})`)
  return (
    <div className="quality-remedy columns">
      <div className="stack">
        <p>{detail}</p>
        <p className="muted">
          {senders.length > 0 && `Sent by ${senders.join(', ')}. `}
          {last_day && `Last seen on ${displayDay(last_day)}.`}
        </p>
      </div>
      <div className="stack">
        {fixes.map(({ title, text }) => (
          <Snippet key={title} title={title} text={text} />
        ))}
      </div>
    </div>
  )
}
