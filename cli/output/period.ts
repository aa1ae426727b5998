import type { PeriodAnswer } from '../../queries/runs/answer.ts'
import { displayPeriod, plural } from '../../text/words.ts'
import { type Format, type Printable, print } from './print.ts'
import { aside, heading, note, printable, warning } from './terminal.ts'

type Answer = Omit<PeriodAnswer, 'expired_days'> & { expired_days?: number; unfinished?: boolean }

interface Parts extends Omit<Printable, 'json'> {
  title: string
  /** In place of the answer's own dates. */
  dates?: string
  /** Said of an empty answer, where the period and filters may not be why it is empty. */
  ifEmpty?: string | undefined
}

/** Prints an answer about a period under its title; or, when it is empty, where the data is. */
export function printPeriod(
  { format, where = [] }: { format: Format; where?: string[] | undefined },
  answer: Answer,
  parts: Parts,
): void {
  const { timezone, data_days, expired_days = 0, unfinished } = answer
  const dates = parts.dates ?? `${displayPeriod(answer, timezone)} (${timezone}${unfinished ? ', so far' : ''})`
  const empty = data_days === undefined ? undefined : (data_days && parts.ifEmpty) || emptyNote(data_days, where)
  print(format, {
    json: answer,
    csv: parts.csv,
    table: () => [
      `${heading(parts.title)}  ${aside(dates)}`,
      ...(empty === undefined ? parts.table() : [printable(empty)]),
      expired_days > 0 && warning(`Left out: ${plural(expired_days, 'day')} whose spans have expired.`),
    ],
  })
  if (format !== 'table' && empty !== undefined) note(empty)
}

function emptyNote(days: { first: string; last: string } | null, where: string[]): string {
  if (days === null)
    return 'The warehouse is empty. Send spans to spanledger serve, or load some with spanledger import FILE.'
  const held = `There is data from ${days.first} to ${days.last}`
  if (where.length === 0) return `No cost here. ${held}; try --period all.`
  const dimensions = [...new Set(where.map((filter) => filter.replace(/!?=.*/s, '')))].join(',')
  return `No cost here matches ${where.join(' and ')}. ${held}; for its values, try spanledger report --by ${dimensions} --period all.`
}
