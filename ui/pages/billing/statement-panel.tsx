import { ArrowLeft, ReceiptText } from 'lucide-react'
import { Fragment, type ReactNode } from 'react'
import { displayCount, displayPercent } from '../../../text/words.ts'
import { api, useAnswer } from '../../kit/api.ts'
import { Money } from '../../kit/cells.tsx'
import { LinkButton } from '../../kit/controls.tsx'
import { displayLabel, shareOf } from '../../kit/format.ts'
import { Badge, Card, Notice, Stat, Stats } from '../../kit/layout.tsx'
import { useAccess } from '../../kit/session.ts'
import { Empty, QueryBoundary } from '../../kit/states.tsx'
import { useUrlState } from '../../kit/url-state.ts'
import { Amount } from './amount.tsx'
import { CloseNotice } from './closing.tsx'
import { LinesCard, TenantsCard } from './lines.tsx'
import { type Preview, useStatementQuery } from './statement.ts'

export function StatementPanel(): ReactNode {
  const { seesAllTenants } = useAccess()
  const { hrefWith } = useUrlState()
  const query = useStatementQuery()
  const summary = useAnswer(api.export.preview, { query: { ...query, by: 'tenant', limit: '20000' } })
  // Asked here, so that it does not wait for the summary.
  const lines = useAnswer(api.export.preview, { query })
  const isWhole = seesAllTenants && query.tenant === undefined
  const allTenants = (
    <LinkButton icon={ArrowLeft} href={hrefWith({ tenant: undefined })}>
      All tenants
    </LinkButton>
  )
  return (
    <>
      {seesAllTenants && query.tenant !== undefined && (
        <Notice action={allTenants}>
          The statement of <bdi className="billing-name">{displayLabel(query.tenant || null)}</bdi> alone
          {query.tenant && ', as the tenant gets it: without our cost or markup'}.
        </Notice>
      )}
      <QueryBoundary query={summary} height={104}>
        {(preview) => (
          <>
            {isWhole && <CloseNotice preview={preview} />}
            <Headline preview={preview} />
            {preview.lines.length === 0 && (
              <Card>
                <Empty icon={ReceiptText} title="Nothing to bill">
                  There is no usage in this period, and no adjustment falls on it.
                </Empty>
              </Card>
            )}
            {preview.lines.length > 0 && isWhole && <TenantsCard preview={preview} />}
            {preview.lines.length > 0 && <LinesCard preview={lines} />}
            <Notes preview={preview} />
          </>
        )}
      </QueryBoundary>
    </>
  )
}

function Headline({ preview }: { preview: Preview }): ReactNode {
  const { currency, total, status, cost_usd, markup_usd = '0', adjustments, unattributed, unpriced_calls } = preview
  const [only, ...otherRates] = new Set(preview.exchange_rates.map(({ rate }) => rate))
  const rate = otherRates.length > 0 ? "At each month's exchange rate" : only && `1 USD = ${only} ${currency}`
  const markup = (
    <>
      Markup adds <Money usd={markup_usd} />
    </>
  )
  return (
    <Stats>
      <Stat label="Total" hint={rate ?? 'Rounded once'}>
        <Amount value={total} currency={currency} />
        <Badge tone={status === 'closed' ? 'good' : 'info'}>{status === 'closed' ? 'Closed' : 'Open'}</Badge>
      </Stat>
      {cost_usd !== undefined && (
        <Stat label="Our cost" hint={markup_usd === '0' ? 'Billed without markup' : markup}>
          <Money usd={cost_usd} />
        </Stat>
      )}
      {adjustments !== null && (
        <Stat label="Adjustments" hint="Changes to closed months">
          <Amount value={adjustments} currency={currency} />
        </Stat>
      )}
      {unattributed !== null && (
        <Stat label="Unattributed" hint={`${displayPercent(shareOf(unattributed, total))} names no tenant`}>
          <Amount value={unattributed} currency={currency} />
        </Stat>
      )}
      <Stat label="Unpriced calls" hint={unpriced_calls > 0 ? 'Counted, but not charged' : 'Every call has a price'}>
        <span className={unpriced_calls > 0 ? 'number' : 'number muted'}>{displayCount(unpriced_calls)}</span>
      </Stat>
    </Stats>
  )
}

function Notes({ preview: { notes, closed } }: { preview: Preview }): ReactNode {
  return (
    <Card title="How it is drawn up">
      <dl className="billing-notes">
        {notes.map(({ topic, text }) => (
          <Fragment key={text}>
            <dt>{topic}</dt>
            <dd>{text}</dd>
          </Fragment>
        ))}
        {closed?.sha256 && (
          <>
            <dt>SHA-256 of the CSV</dt>
            <dd className="billing-hash">{closed.sha256}</dd>
          </>
        )}
      </dl>
    </Card>
  )
}
