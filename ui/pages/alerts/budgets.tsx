import { Wallet } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'wouter'
import { displayUsd } from '../../../text/money.ts'
import { displayCount, displayPercent, displayPeriod, plural } from '../../../text/words.ts'
import { api, useAnswer } from '../../kit/api.ts'
import { Label, Money } from '../../kit/cells.tsx'
import { Card, Notice } from '../../kit/layout.tsx'
import { Empty, QueryBoundary } from '../../kit/states.tsx'
import { type Column, Table } from '../../kit/table.tsx'
import { hrefOf, useUrlState } from '../../kit/url-state.ts'
import { type Budget, type Line, Meter, StateBadge } from './meter.tsx'

const TENANTS_SHOWN = 5
const TENANTS_LISTED = '500'
const ALL_TENANTS = '1000000'

export function Budgets(): ReactNode {
  const query = useAnswer(api.budgets, { query: { limit: TENANTS_LISTED } }, { refetchInterval: 60_000 })
  return (
    <QueryBoundary query={query} height={170} empty={({ budgets }) => budgets.length === 0 && <NoBudgets />}>
      {({ budgets, timezone }) => {
        const shared = budgets.filter(({ per_tenant }) => !per_tenant)
        return (
          <>
            {shared.length > 0 && (
              <div className="budget-grid">
                {shared.map((budget) => (
                  <BudgetCard key={budget.name} budget={budget} timezone={timezone} />
                ))}
              </div>
            )}
            {budgets.map(
              (budget, index) =>
                budget.per_tenant && (
                  <TenantBudget key={budget.name} budget={budget} timezone={timezone} index={index} />
                ),
            )}
          </>
        )
      }}
    </QueryBoundary>
  )
}

function NoBudgets(): ReactNode {
  return (
    <Card>
      <Empty icon={Wallet} title="No budgets yet">
        Add one to the settings file: <code>{'budgets: [{ name: All agents, amount_usd: 5000 }]'}</code>
      </Empty>
    </Card>
  )
}

function exploreHref({ where, from, to, per_tenant }: Budget, { tenant }: Line): string {
  const others = where.filter((filter) => !/^tenant\s*=/i.test(filter))
  return hrefOf('/explore', { from, to, where: per_tenant ? [...others, `tenant=${tenant}`] : where })
}

function BudgetCard({ budget, timezone }: { budget: Budget; timezone: string }): ReactNode {
  const [line] = budget.lines
  return (
    <Card
      title={budget.name}
      description={displayPeriod(budget, timezone)}
      actions={line && <StateBadge line={line} />}
    >
      {line ? (
        <div className="budget">
          <div className="budget-row">
            <Link href={exploreHref(budget, line)} className="budget-spent">
              <Money usd={line.spent_usd} /> <span className="muted">of {displayUsd(budget.amount_usd)}</span>
            </Link>
            <span className="number">{displayPercent(line.used)}</span>
          </div>
          <Meter budget={budget} line={line} />
          <div className="budget-row muted">
            <span>
              {line.forecast_usd === null
                ? 'Too little history for a forecast'
                : `Forecast ${displayUsd(line.forecast_usd)} by the end of the ${budget.period}`}
            </span>
            {line.unpriced_calls > 0 && <span>Without {plural(line.unpriced_calls, 'unpriced call')}</span>}
          </div>
        </div>
      ) : (
        <Notice tone="warning">{budget.problem}</Notice>
      )}
    </Card>
  )
}

function tenantColumns(budget: Budget): Column<Line>[] {
  const money = (key: 'spent_usd' | 'forecast_usd', header: string): Column<Line> => ({
    key,
    header,
    numeric: true,
    value: (line) => line[key],
    cell: (line) => <Money usd={line[key]} />,
  })
  return [
    { key: 'tenant', header: 'Tenant', value: (line) => line.tenant, cell: (line) => <Label value={line.tenant} /> },
    {
      key: 'used',
      header: 'Used',
      numeric: true,
      value: (line) => line.used,
      cell: (line) => displayPercent(line.used),
    },
    { key: 'progress', header: 'Progress', cell: (line) => <Meter budget={budget} line={line} /> },
    money('spent_usd', 'Spent'),
    money('forecast_usd', 'Forecast'),
    { key: 'amount_usd', header: 'Amount', csvOnly: true, value: () => budget.amount_usd },
    { key: 'unpriced_calls', header: 'Unpriced calls', csvOnly: true, value: (line) => line.unpriced_calls },
    {
      key: 'state',
      header: 'State',
      width: 120,
      value: (line) => line.state,
      cell: (line) => <StateBadge line={line} />,
    },
  ]
}

function TenantBudget({ budget, timezone, index }: { budget: Budget; timezone: string; index: number }): ReactNode {
  const { params, hrefWith } = useUrlState()
  const { name, lines, line_count, over_count, problem } = budget
  const open = params.get('budget') === name
  const unpriced = lines.reduce((sum, line) => sum + line.unpriced_calls, 0)
  const allRows = async (): Promise<Line[]> => {
    const { budgets } = (await (await api.budgets.$get({ query: { limit: ALL_TENANTS } })).json()) as {
      budgets: Budget[]
    }
    return budgets.find((each) => each.name === name)?.lines ?? []
  }
  const footer = (
    <>
      {displayCount(over_count)} of {plural(line_count, 'tenant')} over
      {unpriced > 0 && ` · without ${plural(unpriced, 'unpriced call')}`}
      {lines.length > TENANTS_SHOWN && (
        <Link className="link" href={hrefWith({ budget: open ? undefined : name })}>
          {open ? 'Show fewer' : `Show ${lines.length < line_count ? 'the dearest' : 'all'} ${lines.length}`}
        </Link>
      )}
    </>
  )
  const description = `${displayUsd(budget.amount_usd)} a ${budget.period} for each tenant · ${displayPeriod(budget, timezone)}`
  return (
    <Card title={name} description={description} flush>
      {lines.length === 0 ? (
        <Empty icon={Wallet} title={problem ? 'This budget cannot be summed' : 'No tenant has spent anything yet'}>
          {problem}
        </Empty>
      ) : (
        <Table
          name={name}
          rows={lines}
          columns={tenantColumns(budget)}
          rowKey={(line) => line.tenant ?? ''}
          href={(line) => exploreHref(budget, line)}
          sortParam={`sort${index}`}
          arrange={(sorted) => (open ? sorted : sorted.slice(0, TENANTS_SHOWN))}
          allRows={allRows}
          footer={footer}
        />
      )}
    </Card>
  )
}
