import { BellOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { displayCount, plural } from '../../../text/words.ts'
import { type Answer, api, useAnswer } from '../../kit/api.ts'
import { Select } from '../../kit/controls.tsx'
import { titleOf } from '../../kit/format.ts'
import { Badge, Card, Notice, type Tone } from '../../kit/layout.tsx'
import { PeriodPicker } from '../../kit/period-picker.tsx'
import { usePeriod } from '../../kit/scope.ts'
import { Empty, QueryBoundary } from '../../kit/states.tsx'
import { type Column, Table } from '../../kit/table.tsx'
import { hrefOf, useUrlParam } from '../../kit/url-state.ts'
import { runHref } from '../runs/links.ts'

type List = Answer<typeof api.alerts.$get>
type Alert = List['alerts'][number]
type Rule = Alert['rule']

const DEFAULT_PERIOD = '30d'
const ALL_ALERTS = '1000000'

const RULES: Record<Rule, string> = {
  steps_per_run: 'Steps per run',
  cost_per_run: 'Cost per run',
  context_use: 'Context use',
  tool_failures: 'Tool failures',
  bad_output: 'Bad output',
  daily_spend: 'Daily spend',
  budget: 'Budget',
  digest: 'Digest',
}
const RULE_NAMES = Object.keys(RULES) as Rule[]
const TONES: Record<Alert['status'], Tone> = {
  history: 'neutral',
  fired: 'info',
  pending: 'warning',
  delivered: 'good',
}

export function AlertList(): ReactNode {
  const [rule, setRule] = useUrlParam<Rule | 'all'>('rule', 'all', RULE_NAMES)
  const asked = { ...usePeriod(DEFAULT_PERIOD), rule: rule === 'all' ? undefined : rule }
  const query = useAnswer(api.alerts, { query: asked }, { refetchInterval: 30_000 })
  const options = RULE_NAMES.map((value) => ({
    value,
    label: `${RULES[value]} (${displayCount(query.data?.counts[value] ?? 0)})`,
  }))
  const actions = (
    <>
      <Select label="Rule" value={rule} options={[{ value: 'all', label: 'All' }, ...options]} onChange={setRule} />
      <PeriodPicker fallback={DEFAULT_PERIOD} />
    </>
  )
  const allRows = async (): Promise<Alert[]> =>
    ((await (await api.alerts.$get({ query: { ...asked, limit: ALL_ALERTS } })).json()) as List).alerts
  return (
    <>
      {query.data?.webhooks.map(
        ({ name, failure }) =>
          failure && (
            <Notice key={name} tone="warning">
              The webhook <strong>{name}</strong> is failing, and will be retried. {failure}
            </Notice>
          ),
      )}
      <Card
        title="Alert log"
        description="History is found in past data, and is never delivered."
        actions={actions}
        flush
      >
        <QueryBoundary query={query} height={360} empty={({ total }) => total === 0 && <NoAlerts />}>
          {({ alerts, total, timezone }) => (
            <Table
              name="Alerts"
              rows={alerts}
              columns={columnsIn(timezone)}
              rowKey={({ id }) => id}
              href={(alert) => hrefFor(alert, timezone)}
              allRows={allRows}
              footer={`${total > alerts.length ? `The newest ${displayCount(alerts.length)} of ` : ''}${plural(total, 'alert')}`}
            />
          )}
        </QueryBoundary>
      </Card>
    </>
  )
}

function NoAlerts(): ReactNode {
  return (
    <Empty icon={BellOff} title="No alerts in this period">
      The rules are set under <code>alerts</code> in the settings file.
    </Empty>
  )
}

function hrefFor({ rule, run, at, tenant }: Alert, timeZone: string): string | undefined {
  if (run !== null) return runHref(run)
  if (rule === 'digest') return undefined
  const period = new Intl.DateTimeFormat('sv-SE', { timeZone }).format(new Date(at))
  return hrefOf('/explore', { period, where: tenant === null ? [] : `tenant=${tenant}` })
}

function columnsIn(timeZone: string): Column<Alert>[] {
  const day = new Intl.DateTimeFormat('en-GB', { timeZone, dateStyle: 'medium' })
  const clock = new Intl.DateTimeFormat('en-GB', { timeZone, timeStyle: 'short' })
  const when = ({ at, rule, status }: Alert): ReactNode => {
    const knownToTheDay = status === 'history' && (rule === 'budget' || rule === 'daily_spend')
    return (
      <time className="number" dateTime={at}>
        {day.format(new Date(at))} <span className="muted">{knownToTheDay ? '' : clock.format(new Date(at))}</span>
      </time>
    )
  }
  const saved = (['run', 'subject', 'value', 'threshold', 'url'] as const).map(
    (key): Column<Alert> => ({ key, header: key, csvOnly: true, value: (alert) => alert[key] }),
  )
  return [
    {
      key: 'summary',
      header: 'Alert',
      value: ({ summary }) => summary,
      cell: ({ summary }) => (
        <span className="alert-summary" title={summary}>
          {summary}
        </span>
      ),
    },
    { key: 'rule', header: 'Rule', width: 108, value: ({ rule }) => rule, cell: ({ rule }) => RULES[rule] },
    { key: 'tenant', header: 'Tenant', width: 140, value: ({ tenant }) => tenant },
    { key: 'at', header: 'When', width: 146, value: ({ at }) => at, cell: when },
    {
      key: 'status',
      header: 'Status',
      width: 100,
      value: ({ status }) => status,
      cell: ({ status }) => <Badge tone={TONES[status]}>{titleOf(status)}</Badge>,
    },
    ...saved,
  ]
}
