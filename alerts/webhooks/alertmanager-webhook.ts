import { idOf } from '../finding.ts'
import { alertmanagerBody } from './alertmanager.ts'
import { headline, type Message } from './message.ts'

const SOURCE = { source: 'spanledger' }

/** Version 4 of what Alertmanager itself sends, for receivers that were written for it. */
export function alertmanagerWebhookBody(message: Message): object {
  const alerts = alertmanagerBody(message).slice(0, message.alerts.length)
  return {
    version: '4',
    groupKey: '{}:{source="spanledger"}',
    truncatedAlerts: message.total - alerts.length,
    status: 'firing',
    receiver: 'spanledger',
    groupLabels: SOURCE,
    commonLabels: SOURCE,
    commonAnnotations: { summary: headline(message) },
    externalURL: message.url,
    alerts: alerts.map((alert) => ({
      status: 'firing',
      ...alert,
      fingerprint: idOf(JSON.stringify(alert.labels)).slice(0, 16),
    })),
  }
}
