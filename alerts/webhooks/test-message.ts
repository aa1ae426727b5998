import { messageOf, UserError } from '../../config/errors.ts'
import { isoTime } from '../../schema/calendar.ts'
import { idOf } from '../finding.ts'
import { post, type Webhook } from './post.ts'

interface TestResult {
  name: string
  format: Webhook['format']
  failure: string | null
}

/** One attempt for each webhook, all at once. Nothing is recorded. */
export function sendTestMessage(webhooks: readonly Webhook[], baseUrl: string): Promise<TestResult[]> {
  if (webhooks.length === 0) {
    throw new UserError('There is no webhook to test. Add one under alerts.webhooks in the settings file.')
  }
  const [now, url] = [Date.now(), `${baseUrl}/alerts`]
  const alert = {
    ...{ id: idOf('test', now), rule: 'test' as const, at: isoTime(now), tenant: null, run: null, subject: null },
    ...{ summary: 'This is a test. Alerts from spanledger will arrive here.', value: null, threshold: null, url },
  }
  return Promise.all(
    webhooks.map(async (webhook) => ({
      name: webhook.name,
      format: webhook.format,
      failure: await post(webhook, { total: 1, counts: { test: 1 }, url, alerts: [alert] }).then(() => null, messageOf),
    })),
  )
}
