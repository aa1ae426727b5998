import { plural } from '../../text/words.ts'
import { warning } from './terminal.ts'

/** To go under any total: it leaves these calls out. */
export function unpricedNote(unpricedCalls: number): string {
  if (unpricedCalls === 0) return ''
  return warning(`Not in the total: ${plural(unpricedCalls, 'unpriced call')}. Run spanledger doctor for the fix.`)
}

/** For an empty answer: where the data is. */
export function noDataNote(days: { first: string; last: string } | null): string {
  if (days === null)
    return 'The warehouse is empty. Send spans to spanledger serve, or load some with spanledger import FILE.'
  return `No cost here. There is data from ${days.first} to ${days.last}; try --period all.`
}
