import Big from 'big.js'

/** Amounts are whole picodollars. */
const PLACES = 12
const PICO_PER_USD = 10n ** BigInt(PLACES)
const LARGEST_EXPONENT = 308

/** Dollars, with or without an exponent, rounded half-even to a picodollar. Throws on anything but a number. */
export function parseUsd(text: string | number): bigint {
  const dollars = new Big(String(text).trim().replace(/^\+/, ''))
  if (dollars.e > LARGEST_EXPONENT) throw new RangeError(`${text} is too large to be an amount of money`)
  return BigInt(dollars.times(`1e${PLACES}`).toFixed(0, Big.roundHalfEven))
}

/** A plain decimal: no exponent and no trailing zeros. */
export function formatUsd(pico: bigint): string {
  const size = abs(pico)
  const fraction = (size % PICO_PER_USD).toString().padStart(PLACES, '0').replace(/0+$/, '')
  return `${pico < 0n ? '-' : ''}${size / PICO_PER_USD}${fraction && `.${fraction}`}`
}

/** The quotient, rounded half-even. */
export function divideRounded(dividend: bigint, divisor: bigint): bigint {
  const quotient = dividend / divisor
  const excess = 2n * abs(dividend % divisor) - abs(divisor)
  if (excess < 0n || (excess === 0n && quotient % 2n === 0n)) return quotient
  return dividend < 0n === divisor < 0n ? quotient + 1n : quotient - 1n
}

/**
 * Splits `total` in proportion to `weights` so that the shares add up to it, by largest remainder; the earlier weight
 * wins a tie. Weights that add up to zero give no proportion, so the split is then even.
 */
export function allocate(total: bigint, weights: bigint[]): bigint[] {
  if (total < 0n) return allocate(-total, weights).map((share) => -share)
  if (weights.length === 0 && total !== 0n) throw new RangeError('An amount cannot be split into no shares')
  const sum = sumOf(weights)
  const whole = sum === 0n ? BigInt(weights.length) : abs(sum)
  const shares = weights.map((weight) => {
    const exact = sum === 0n ? total : total * (sum < 0n ? -weight : weight)
    const remainder = ((exact % whole) + whole) % whole
    return { amount: (exact - remainder) / whole, remainder }
  })
  const left = shares.reduce((soFar, { amount }) => soFar - amount, total)
  for (const share of shares.toSorted((a, b) => Number(b.remainder - a.remainder)).slice(0, Number(left))) {
    share.amount += 1n
  }
  return shares.map(({ amount }) => amount)
}

export function sumBy<Item>(items: Iterable<Item>, amountOf: (item: Item) => bigint): bigint {
  let sum = 0n
  for (const item of items) sum += amountOf(item)
  return sum
}

export function sumOf(amounts: Iterable<bigint>): bigint {
  return sumBy(amounts, (amount) => amount)
}

export function abs(value: bigint): bigint {
  return value < 0n ? -value : value
}
