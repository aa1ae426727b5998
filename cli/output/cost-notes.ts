import { plural } from '../../text/words.ts'
import { warning } from './terminal.ts'

/** To go under any total: it leaves these calls out. */
export function unpricedNote(unpricedCalls: number): string {
  if (unpricedCalls === 0) return ''
  return warning(`Not in the total: ${plural(unpricedCalls, 'unpriced call')}. Run spanledger doctor for the fix.`)
}
