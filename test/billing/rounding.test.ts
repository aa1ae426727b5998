import fc from 'fast-check'
import { expect, test } from 'vitest'
import { fixed, LargestRemainder, plain, roundHalfUp, roundShares, scaled } from '../../billing/statement/rounding.ts'
import { Spool } from '../../billing/statement/spool.ts'
import { sumOf } from '../../pricing/money.ts'

test('shares add up to the total, and each is its exact amount rounded up or down', () => {
  const unit = 10n ** 30n
  const amount = fc.oneof(
    fc.bigInt(-3n * unit, 3n * unit),
    fc.bigInt(-8n, 8n).map((quarters) => (quarters * unit) / 4n),
  )
  fc.assert(
    fc.property(fc.array(amount), (exacts) => {
      const total = roundHalfUp(sumOf(exacts), unit)
      const shares = roundShares(exacts, unit, total)
      expect(sumOf(shares)).toBe(total)
      const inTurn = new LargestRemainder(unit)
      const remainders = Float64Array.from(exacts, (exact) => inTurn.add(exact))
      expect(exacts.map(inTurn.rounder(total, remainders))).toEqual(shares)
      const errors = shares.map((share, index) => share * unit - exacts[index])
      expect(errors.filter((error) => error <= -unit || error >= unit)).toEqual([])
    }),
    { seed: 1, numRuns: 500 },
  )
})

test('spare units go to the largest remainders, and the earlier wins a tie', () => {
  expect(roundShares([14n, 14n, 14n, 18n], 10n, 6n)).toEqual([2n, 1n, 1n, 2n])
  expect(roundShares([-14n, -16n, 5n], 10n, -3n)).toEqual([-1n, -2n, 0n])
  expect([25n, -25n, 24n, -4n].map((exact) => roundHalfUp(exact, 10n))).toEqual([3n, -3n, 2n, 0n])
})

test('decimals are written and read exactly', () => {
  expect([fixed(-5n, 2), fixed(1200n, 0), plain(1200n, 0), plain(1000n, 2), plain(0n, 12)]).toEqual([
    '-0.05',
    '1200',
    '1200',
    '10',
    '0',
  ])
  expect([scaled('-0.5', 3), scaled('12', 2)]).toEqual([-500n, 1200n])
})

test('a spool gives back what it was given, from memory and from its file', () => {
  const items = Array.from({ length: 20_000 }, (_, index) => (index % 2 ? `客户${index}` : BigInt(index) ** 9n))
  const spool = new Spool(100)
  for (const item of items) spool.push(item)
  expect(items.map((_, index) => spool.at(index))).toEqual(items)
  spool.close()
  expect(() => spool.at(100)).toThrow()
})
