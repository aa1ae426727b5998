import type { ReactNode } from 'react'
import { displayCount } from '../../../text/words.ts'
import { type Answer, api, useAnswer } from '../../kit/api.ts'
import { Label, Money } from '../../kit/cells.tsx'
import { displayDay } from '../../kit/format.ts'
import { Badge, Card, Notice, PageHeader, type Tone } from '../../kit/layout.tsx'
import { PeriodPicker } from '../../kit/period-picker.tsx'
import { usePeriod } from '../../kit/scope.ts'
import { Empty, QueryBoundary } from '../../kit/states.tsx'
import { type Column, Table } from '../../kit/table.tsx'
import { QualityLink, unpricedSentence } from '../explore/totals.tsx'
import { Lookup } from './lookup.tsx'
import { rateColumns, termsOf } from './rate-columns.tsx'

type Row = Answer<typeof api.prices.$get>['rows'][number]
type Source = Exclude<Row['status'], 'priced'> | NonNullable<Row['price']>['source']

const SOURCES: Record<Source, { label: string; tone: Tone }> = {
  catalogue: { label: 'Catalogue', tone: 'neutral' },
  settings: { label: 'Your price', tone: 'info' },
  reported: { label: 'Span’s own', tone: 'neutral' },
  unknown_model: { label: 'No price', tone: 'warning' },
  no_usage: { label: 'No usage', tone: 'warning' },
}

function sourceOf({ status, price }: Row): Source {
  return status === 'priced' ? (price?.source ?? 'catalogue') : status
}

function costOf({ status, cost_usd }: Row): string | null {
  return status === 'unknown_model' || status === 'no_usage' ? null : cost_usd
}

function columnsFor(rows: readonly Row[]): Column<Row>[] {
  return [
    { key: 'name', header: 'Model or tool', value: (row) => row.name, cell: (row) => <Label value={row.name} /> },
    { key: 'provider', header: 'Provider', width: 96, value: (row) => row.provider },
    {
      key: 'source',
      header: 'Source',
      width: 104,
      value: sourceOf,
      cell: (row) => <Badge tone={SOURCES[sourceOf(row)].tone}>{SOURCES[sourceOf(row)].label}</Badge>,
    },
    { key: 'terms', header: 'Applies to', width: 170, value: (row) => row.price && termsOf(row.price) },
    ...rateColumns(rows, (row) => row.price, false),
    { key: 'calls', header: 'Calls', numeric: true, width: 92, value: (row) => row.calls },
    {
      key: 'cost_usd',
      header: 'Cost',
      numeric: true,
      width: 128,
      value: costOf,
      cell: (row) => <Money usd={costOf(row)} />,
    },
  ]
}

export function PricesPage(): ReactNode {
  const prices = useAnswer(api.prices, { query: usePeriod('all') })
  const { catalogue, unpriced_calls = 0 } = prices.data ?? {}
  const description =
    catalogue &&
    `The catalogue of ${displayDay(catalogue.published_on)} knows ${displayCount(catalogue.models)} models. Your own prices come first.`
  return (
    <>
      <PageHeader title="Prices" description={description}>
        <PeriodPicker fallback="all" />
      </PageHeader>
      {unpriced_calls > 0 && (
        <Notice tone="warning" action={<QualityLink fallbackPeriod="all" />}>
          {unpricedSentence(unpriced_calls)}
        </Notice>
      )}
      <Card
        title="Rates in use"
        description="US dollars per million tokens, or per thousand tool calls, searches or requests."
        flush
      >
        <QueryBoundary
          query={prices}
          empty={({ rows }) => rows.length === 0 && <Empty title="No calls in this period" />}
        >
          {({ rows }) => (
            <Table
              name="Rates in use"
              rows={rows}
              columns={columnsFor(rows)}
              rowKey={({ name, provider, status, price }) => JSON.stringify([name, provider, status, price?.id])}
            />
          )}
        </QueryBoundary>
      </Card>
      <Lookup />
    </>
  )
}
