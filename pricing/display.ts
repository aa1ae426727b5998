const usd = { style: 'currency', currency: 'USD', signDisplay: 'negative' } as const
const toCents = new Intl.NumberFormat('en-US', usd)
const toThreeDigits = new Intl.NumberFormat('en-US', { ...usd, maximumSignificantDigits: 3 })

/** For people: cents from a dollar up ($1,234.50), three significant digits below it ($0.0204, $0.000002). */
export function displayUsd(decimal: string): string {
  // Given a string, Intl rounds the decimal itself rather than the nearest float.
  const exact = decimal as Intl.StringNumericLiteral
  const small = toThreeDigits.format(exact)
  return /\$0\.\d\d/.test(small) ? small : toCents.format(exact)
}
