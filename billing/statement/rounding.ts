/** Whole multiples of `10^-places` as a decimal with exactly that many places. */
export function fixed(amount: bigint, places: number): string {
  if (amount < 0n) return `-${fixed(-amount, places)}`
  const digits = amount === 0n ? '0' : amount.toString()
  return placePoint(digits, digits.length - places)
}

/** `fixed` without trailing zeros. */
export function plain(amount: bigint, places: number): string {
  if (amount === 0n) return '0'
  if (amount < 0n) return `-${plain(-amount, places)}`
  const digits = amount.toString()
  const point = digits.length - places
  let end = digits.length
  while (end > point && digits[end - 1] === '0') end--
  return placePoint(digits.slice(0, end), point)
}

/** `point` is how many of the digits come before it, and negative when zeros come between. */
function placePoint(digits: string, point: number): string {
  if (point <= 0) return `0.${'0'.repeat(-point)}${digits}`
  return point === digits.length ? digits : `${digits.slice(0, point)}.${digits.slice(point)}`
}

/** A plain decimal of at most `places` decimals, in whole multiples of `10^-places`. */
export function scaled(decimal: string, places: number): bigint {
  const [whole = '', fraction = ''] = decimal.split('.')
  return BigInt(whole + fraction.padEnd(places, '0'))
}

/** To whole `unit`s, a half away from zero, as spreadsheets do. */
export function roundHalfUp(exact: bigint, unit: bigint): bigint {
  return (2n * exact + (exact < 0n ? -unit : unit)) / (2n * unit)
}

/**
 * Rounds exact amounts, which may be negative, to whole `unit`s that add up to a given total: each is rounded down,
 * and the spare units go to the largest remainders, the earlier winning a tie.
 */
export class LargestRemainder {
  exact = 0n
  #roundedDown = 0n
  readonly #unit: bigint

  constructor(unit: bigint) {
    this.#unit = unit
  }

  /** Returns its remainder. There can be millions, so the caller keeps them. */
  add(exact: bigint): number {
    const share = floorOf(exact, this.#unit)
    this.exact += exact
    this.#roundedDown += share
    return Number(exact - share * this.#unit)
  }

  /** `total` is the exact sum rounded up or down. Give the function each amount again, in the same order. */
  rounder(total: bigint, remainders: Float64Array): (exact: bigint) => bigint {
    const spare = Number(total - this.#roundedDown)
    const winners = remainders.sort().subarray(remainders.length - spare)
    const [least = Number.POSITIVE_INFINITY] = winners
    let ties = winners.lastIndexOf(least) + 1
    return (exact) => {
      const share = floorOf(exact, this.#unit)
      const remainder = Number(exact - share * this.#unit)
      return remainder > least || (remainder === least && ties-- > 0) ? share + 1n : share
    }
  }
}

/** The same for amounts that are all at hand. Every line needs it, so it divides as seldom as it can. */
export function roundShares(exacts: readonly bigint[], unit: bigint, total: bigint): bigint[] {
  const shares = exacts.map((exact) => floorOf(exact, unit))
  const spare = Number(shares.reduce((left, share) => left - share, total))
  if (spare === 0) return shares
  const remainders = exacts.map((exact, index) => Number(exact - (shares[index] as bigint) * unit))
  const byRemainder = shares
    .map((_, index) => index)
    .sort((a, b) => (remainders[b] as number) - (remainders[a] as number))
  for (const index of byRemainder.slice(0, spare)) shares[index] = (shares[index] as bigint) + 1n
  return shares
}

function floorOf(exact: bigint, unit: bigint): bigint {
  if (exact < 0n) return (exact + 1n) / unit - 1n
  return exact < unit ? 0n : exact / unit
}
