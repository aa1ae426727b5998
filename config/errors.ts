import { closest, distance } from 'fastest-levenshtein'

export type Fault =
  | 'invalid'
  | 'unauthenticated'
  | 'forbidden'
  | 'not_found'
  | 'conflict'
  | 'too_large'
  | 'unsupported'
  | 'busy'
  | 'unavailable'

/** A failure whose message gives the user its cause and remedy. It is shown as it is, without a stack. */
export class UserError extends Error {
  readonly fault: Fault

  constructor(message: string, fault: Fault = 'invalid') {
    super(message)
    this.fault = fault
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** ` Did you mean "x"?` for a near miss, else nothing. */
export function didYouMean(typed: string, known: readonly string[]): string {
  if (known.length === 0) return ''
  const lowered = typed.toLowerCase()
  const nearest = closest(lowered, known)
  return distance(lowered, nearest) <= Math.max(2, typed.length / 3) ? ` Did you mean "${nearest}"?` : ''
}

/** For a value that is none of the choices. */
export function notAChoice(typed: unknown, values: readonly unknown[]): string {
  const choices = values.map(String)
  const expected = `expected ${choices.length > 1 ? 'one of ' : ''}${choices.join(', ')}`
  return typeof typed === 'string' ? `${expected}, not "${typed}".${didYouMean(typed, choices)}` : expected
}
