import { divideRounded } from '../../pricing/money.ts'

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

export function sumOf<Item>(items: Iterable<Item>, amountOf: (item: Item) => bigint): bigint {
  let sum = 0n
  for (const item of items) sum += amountOf(item)
  return sum
}

export function size(amount: bigint): bigint {
  return amount < 0n ? -amount : amount
}

/** The part of `amount` that `other` cancels: zero unless their signs differ. */
export function cancelled(amount: bigint, other: bigint): bigint {
  if (amount < 0n === other < 0n) return 0n
  return size(amount) <= size(other) ? amount : -other
}

export function largest<Item>(items: Iterable<Item>, amountOf: (item: Item) => bigint): Item | undefined {
  let best: { item: Item; amount: bigint } | undefined
  for (const item of items) {
    const amount = amountOf(item)
    if (best === undefined || amount > best.amount) best = { item, amount }
  }
  return best?.item
}
