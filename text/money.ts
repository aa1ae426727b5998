interface Formats {
  toMinorUnit: Intl.NumberFormat
  toThreeDigits: Intl.NumberFormat
  digits: number
}

const known = new Map<string, Formats>()

function formatsOf(currency: string): Formats {
  let formats = known.get(currency)
  if (formats === undefined) {
    const style = { style: 'currency', currency, signDisplay: 'negative' } as const
    const toMinorUnit = new Intl.NumberFormat('en-US', style)
    const toThreeDigits = new Intl.NumberFormat('en-US', { ...style, maximumSignificantDigits: 3 })
    formats = { toMinorUnit, toThreeDigits, digits: toMinorUnit.resolvedOptions().maximumFractionDigits ?? 2 }
    known.set(currency, formats)
  }
  return formats
}

/** To the currency's minor unit, as on a statement: €1,234.50, ¥1,235. */
export function displayAmount(decimal: string, currency: string): string {
  // Given a string, Intl rounds the decimal itself rather than the nearest float.
  return formatsOf(currency).toMinorUnit.format(decimal as Intl.StringNumericLiteral)
}

/** For people: the minor unit from one up (€1,234.50), three significant digits below it (€0.0204, €0.000002). */
export function displayMoney(decimal: string, currency: string): string {
  const small = formatsOf(currency).toThreeDigits.format(decimal as Intl.StringNumericLiteral)
  const leastDecimals = Math.max(1, minorDigits(currency))
  return (/^\D*0\.(\d+)/.exec(small)?.[1]?.length ?? 0) >= leastDecimals ? small : displayAmount(decimal, currency)
}

export function displayUsd(decimal: string): string {
  return displayMoney(decimal, 'USD')
}

/** The decimals of the currency's minor unit: 2 for EUR, 0 for JPY. */
export function minorDigits(currency: string): number {
  return formatsOf(currency).digits
}
