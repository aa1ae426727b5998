import type { ReactNode } from 'react'
import { TIME_DIMENSIONS } from '../../../config/dimensions.ts'
import { displayPercent, displayShortCount } from '../../../text/words.ts'
import { api, useAnswer } from '../../kit/api.ts'
import { Change, Money } from '../../kit/cells.tsx'
import { Segmented, Select } from '../../kit/controls.tsx'
import { useDimensions } from '../../kit/dimensions.ts'
import { FilterBar } from '../../kit/filter-bar.tsx'
import { shareOf, titleOf } from '../../kit/format.ts'
import { Card, Notice, PageHeader, Stat, Stats } from '../../kit/layout.tsx'
import { NoCost } from '../../kit/no-cost.tsx'
import { PeriodPicker, periodChanges, usePeriodFacts } from '../../kit/period-picker.tsx'
import { useScope } from '../../kit/scope.ts'
import { QueryBoundary } from '../../kit/states.tsx'
import { TrendChart } from '../../kit/trend-chart.tsx'
import { useUrlState } from '../../kit/url-state.ts'
import { CostTable } from './cost-table.tsx'
import { CostPerRunStat, QualityLink, TotalStat, type Totals, unpricedSentence, useTotals } from './totals.tsx'
import { useView } from './view.ts'

export function ExplorePage(): ReactNode {
  const totals = useTotals()
  return (
    <>
      <PageHeader title="Explore">
        <PeriodPicker />
      </PageHeader>
      <FilterBar>
        <Grouping />
      </FilterBar>
      <QueryBoundary
        query={totals}
        height={104}
        empty={({ data_days }) => data_days !== undefined && <NoCost days={data_days} />}
      >
        {(answer) => <Summary totals={answer} />}
      </QueryBoundary>
      {totals.data?.data_days === undefined && !totals.isError && (
        <>
          <TrendCard />
          <CostTable />
        </>
      )}
    </>
  )
}

function Grouping(): ReactNode {
  const { update } = useUrlState()
  const { by, second } = useView()
  const known = useDimensions()
  const unlisted = [by, second].filter((name) => name && !known.some(({ value }) => value === name))
  const options = [...known, ...unlisted.map((value) => ({ value, label: titleOf(value) }))]
  return (
    <>
      <Select
        label="Group by"
        value={by}
        options={options}
        onChange={(name) => update({ by: name, toggled: undefined, find: undefined })}
      />
      <Select
        label="Then by"
        value={second}
        options={[{ value: '', label: 'Nothing' }, ...options.filter(({ value }) => value !== by)]}
        onChange={(name) => update({ second: name || undefined, toggled: undefined })}
      />
    </>
  )
}

function Summary({ totals }: { totals: Totals }): ReactNode {
  const { total, previous } = totals
  const prompt = total.input_tokens + total.cache_read_tokens + total.cache_write_tokens
  const cached = displayPercent(shareOf(total.cache_read_tokens, prompt))
  return (
    <>
      <Stats>
        <TotalStat totals={totals}>
          <Change before={previous?.total.cost_usd} after={total.cost_usd} />
        </TotalStat>
        <CostPerRunStat totals={totals} />
        <Stat label="Prompt tokens" hint={`${cached} read from the cache`}>
          {displayShortCount(prompt)}
        </Stat>
        <Stat
          label="Output tokens"
          hint={
            <>
              costing <Money usd={total.output_cost_usd} />
            </>
          }
        >
          {displayShortCount(total.output_tokens)}
        </Stat>
      </Stats>
      {total.unpriced_calls > 0 && (
        <Notice tone="warning" action={<QualityLink />}>
          {unpricedSentence(total.unpriced_calls)}
        </Notice>
      )}
    </>
  )
}

function TrendCard(): ReactNode {
  const { params, update } = useUrlState()
  const { by, hrefOfValues } = useView()
  const facts = usePeriodFacts()
  const units = facts.data?.units ?? TIME_DIMENSIONS
  // A unit that is too fine for the period gives way to the server's choice.
  const unit = units.find((each) => each === params.get('unit'))
  const enabled = unit === undefined || (facts.isSuccess && !facts.isPlaceholderData)
  const trend = useAnswer(api.trend, { query: { ...useScope(), by, unit } }, { enabled })
  const actions = (
    <Segmented
      label="Time unit"
      value={unit ?? trend.data?.unit ?? 'day'}
      options={units.map((value) => ({ value, label: titleOf(value) }))}
      onChange={(chosen) => update({ unit: chosen })}
    />
  )
  return (
    <Card
      title="Cost over time"
      description="Click a bar to zoom in on it, or a name to narrow to it."
      actions={actions}
    >
      <QueryBoundary query={trend} height={290}>
        {(answer) => (
          <TrendChart
            trend={answer}
            height={260}
            hrefOfValue={(value) => hrefOfValues([value])}
            onBucket={({ ends }) => update({ ...periodChanges(ends), unit: undefined })}
          />
        )}
      </QueryBoundary>
    </Card>
  )
}
