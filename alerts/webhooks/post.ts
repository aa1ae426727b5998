import { unescape as decode } from 'node:querystring'
import { VERSION } from '../../config/package.ts'
import type { AlertSettings } from '../finding.ts'
import { alertmanagerBody } from './alertmanager.ts'
import { alertmanagerWebhookBody } from './alertmanager-webhook.ts'
import { jsonBody } from './json.ts'
import type { Message } from './message.ts'
import { slackBody } from './slack.ts'

export type Webhook = AlertSettings['webhooks'][number]

/** Its message is made here and never holds the URL, which is a secret. */
export class DeliveryError extends Error {
  /** Whether the same request may succeed a moment later. */
  readonly passing: boolean
  readonly retryAfterMs: number

  constructor(message: string, passing: boolean, retryAfterMs = 0) {
    super(message)
    this.passing = passing
    this.retryAfterMs = retryAfterMs
  }
}

const TIMEOUT_SECONDS = 10

const BODIES: Record<Webhook['format'], (message: Message) => object> = {
  json: jsonBody,
  slack: slackBody,
  alertmanager: alertmanagerBody,
  alertmanager_webhook: alertmanagerWebhookBody,
}

/** One attempt. */
export async function post(webhook: Webhook, message: Message): Promise<void> {
  const url = urlOf(webhook)
  const headers = new Headers({ 'content-type': 'application/json', 'user-agent': `spanledger/${VERSION}` })
  // fetch refuses a URL with credentials.
  if (url.username || url.password) {
    headers.set('authorization', `Basic ${Buffer.from(decode(`${url.username}:${url.password}`)).toString('base64')}`)
    Object.assign(url, { username: '', password: '' })
  }
  const response = await fetch(url, {
    method: 'POST',
    headers,
    body: JSON.stringify(BODIES[webhook.format](message)),
    redirect: 'manual',
    signal: AbortSignal.timeout(TIMEOUT_SECONDS * 1000),
  }).catch((error: Error) => {
    const code = (error.cause as NodeJS.ErrnoException | undefined)?.code ?? 'no connection'
    const cause =
      error.name === 'TimeoutError' ? `did not answer in ${TIMEOUT_SECONDS} s` : `cannot be reached (${code})`
    throw new DeliveryError(`The receiver ${cause}.`, true)
  })
  await response.body?.cancel().catch(() => undefined)
  if (!response.ok) throw refusal(response)
}

function urlOf({ url, url_env: variable = '' }: Webhook): URL {
  const parsed = URL.parse(url ?? process.env[variable] ?? '')
  if (parsed !== null && /^https?:$/.test(parsed.protocol)) return parsed
  throw new DeliveryError(`Set ${variable} to an http(s) URL in the environment of spanledger serve.`, false)
}

function refusal({ status, headers }: Response): DeliveryError {
  const passing = status >= 500 || status === 408 || status === 429
  const remedy = status < 400 ? 'Redirects are not followed; give the final URL.' : 'Check the URL and the format.'
  const retryAfterMs = 1000 * (Number(headers.get('retry-after')) || 0)
  return new DeliveryError(`The receiver answered ${status}.${passing ? '' : ` ${remedy}`}`, passing, retryAfterMs)
}
