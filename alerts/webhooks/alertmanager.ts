import { isoTime, MINUTE_MS } from '../../schema/calendar.ts'
import { idOf } from '../finding.ts'
import { headline, type Message } from './message.ts'

interface PostableAlert {
  labels: Record<string, string>
  annotations: { summary: string }
  startsAt: string
  endsAt: string
  generatorURL: string
}

/** An alert is sent once, so it must outlast Alertmanager's group_wait and group_interval by itself. */
const ACTIVE_MS = 60 * MINUTE_MS

/** The body of Alertmanager's POST /api/v2/alerts. It tells alerts apart by their labels, so the id is one. */
export function alertmanagerBody(message: Message): PostableAlert[] {
  const now = Date.now()
  const storm = { id: idOf(now), rule: 'storm', summary: headline(message), url: message.url }
  const leftOut = message.total > message.alerts.length ? [{ ...storm, run: null, tenant: null, subject: null }] : []
  return [...message.alerts, ...leftOut].map(({ id, rule, run, tenant, subject, summary, url }) => ({
    labels: {
      alertname: rule,
      source: 'spanledger',
      severity: rule === 'digest' || rule === 'test' ? 'info' : 'warning',
      alert_id: id,
      ...(run && { run }),
      ...(tenant && { tenant }),
      ...(subject && { subject }),
    },
    annotations: { summary },
    startsAt: isoTime(now),
    endsAt: isoTime(now + ACTIVE_MS),
    generatorURL: url,
  }))
}
