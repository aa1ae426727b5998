import { plural } from '../../text/words.ts'
import type { Alert, Rule } from '../finding.ts'

/** All that a webhook is owed, as one message. */
export interface Message {
  /** Some of each rule, the rules taking turns, so that a storm of one does not hide another. */
  alerts: (Omit<Alert, 'rule'> & { rule: Rule | 'test' })[]
  /** How many alerts there are, those left out included. */
  total: number
  counts: Partial<Record<Rule | 'test', number>>
  /** The page that lists them all. */
  url: string
}

/** It holds none of the users' text. */
export function headline({ total, counts }: Message): string {
  const parts = Object.entries(counts).map(([rule, count]) => `${rule} (${count})`)
  return `${plural(total, 'alert')} from spanledger: ${parts.join(', ')}`
}
