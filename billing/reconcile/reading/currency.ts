import { UserError } from '../../../config/errors.ts'

/** Not every ISO code: ALL, TOP and others are also words. */
const CODES = 'eur gbp jpy cny rmb chf cad aud nzd inr krw brl mxn sgd hkd twd sek nok dkk pln czk ils aed zar'
const SIGNS: Record<string, string> = { '€': 'EUR', '£': 'GBP', '¥': 'JPY or CNY', 元: 'CNY', '₹': 'INR', '₩': 'KRW' }
const FOREIGN = new RegExp(
  `(?<![a-z])(?:(?:${CODES.replaceAll(' ', '|')})(?![a-z])|(?!us)[a-z]{1,2}\\$)|元|(?!\\$)\\p{Sc}`,
  'iu',
)

export const DOLLARS = /usd|us\$|\$/gi

export function withoutCurrency(text: string): string {
  return text.replace(FOREIGN, '').replace(DOLLARS, '')
}

/** Throws if a code or a sign in the text is another currency's. */
export function refuseForeign(text: string, place: string): void {
  const found = FOREIGN.exec(text.normalize('NFKC'))?.[0]
  if (found) throw notDollars(SIGNS[found] ?? found, place)
}

export function notDollars(currency: string, place: string): UserError {
  return new UserError(
    `${place}: the bill is in ${currency.slice(0, 20).toUpperCase()}, and only USD can be compared with metered cost. ` +
      'Export it in USD, or convert its amounts.',
  )
}
