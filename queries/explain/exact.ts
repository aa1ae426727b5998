import { abs, divideRounded } from '../../pricing/money.ts'

/** Counts and picodollars are held with 18 more places, so that a chain of ratios loses nothing that would show. */
export const ONE = 10n ** 18n

export function fine(whole: number | bigint): bigint {
  return BigInt(whole) * ONE
}

export function whole(amount: bigint): bigint {
  return divideRounded(amount, ONE)
}

/** `amount` times `after / before`; zero when there was nothing before. */
export function scaled(amount: bigint, after: bigint, before: bigint): bigint {
  return before === 0n ? 0n : (amount * after) / before
}

/** The part of `amount` that `other` cancels: zero unless their signs differ. */
export function cancelled(amount: bigint, other: bigint): bigint {
  if (amount < 0n === other < 0n) return 0n
  return abs(amount) <= abs(other) ? amount : -other
}

export function largest<Item>(items: Iterable<Item>, amountOf: (item: Item) => bigint): Item | undefined {
  let best: { item: Item; amount: bigint } | undefined
  for (const item of items) {
    const amount = amountOf(item)
    if (best === undefined || amount > best.amount) best = { item, amount }
  }
  return best?.item
}
