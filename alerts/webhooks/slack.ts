import { displayCount } from '../../text/words.ts'
import { headline, type Message } from './message.ts'

/** Two blocks each, of the 50 that a message may have. */
const MAX_ALERTS = 10
const MAX_TEXT = 3_000

/** Users' text goes only into plain_text, in which Slack makes no mentions, links or markup. */
export function slackBody(message: Message): object {
  const shown = message.alerts.slice(0, MAX_ALERTS)
  const more = message.total - shown.length
  const blocks = shown.flatMap(({ summary, run, tenant, url }) => {
    const about = [run && `Run ${run}`, tenant && `Tenant ${tenant}`].flatMap((text) => (text ? plain(text) : []))
    return [
      { type: 'section', text: plain(summary) },
      { type: 'context', elements: [...about, link(url, run ? 'Open the run' : 'Open spanledger', message.url)] },
    ]
  })
  const rest = { type: 'section', text: link(message.url, `and ${displayCount(more)} more`, message.url) }
  const title = { type: 'section', text: plain(headline(message)) }
  return { text: headline(message), blocks: more > 0 ? [title, ...blocks, rest] : blocks, unfurl_links: false }
}

function plain(text: string): object {
  const whole = escaped(text)
  // The cut must not leave half an entity or half a character.
  const fitted = whole.length <= MAX_TEXT ? whole : `${whole.slice(0, MAX_TEXT - 1).replace(/&\w*$|\p{Cs}$/u, '')}…`
  return { type: 'plain_text', text: fitted, emoji: false }
}

function link(url: string, label: string, fallbackUrl: string): object {
  const [text, fallback] = [url, fallbackUrl].map((target) => `<${escaped(target)}|${label}>`) as [string, string]
  return { type: 'mrkdwn', text: text.length <= MAX_TEXT ? text : fallback, verbatim: true }
}

function escaped(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
}
