import fc from 'fast-check'
import { expect, test } from 'vitest'
import { allocate, divideRounded, formatUsd, parseUsd } from '../../pricing/money.ts'
import { displayUsd } from '../../text/money.ts'

const amount = fc.bigInt(-(10n ** 24n), 10n ** 24n)
const sum = (values) => values.reduce((a, b) => a + b, 0n)

test.each([
  ['0.1', '0.1'],
  [1.4e-7, '0.00000014'],
  ['-1.5E+3', '-1500'],
  ['0.0000000000005', '0'],
  ['0.0000000000015', '0.000000000002'],
  ['-0.0000000000025', '-0.000000000002'],
  ['1e-999999999', '0'],
  ['12345678901234567890.120', '12345678901234567890.12'],
])('%s dollars are %s', (typed, plain) => expect(formatUsd(parseUsd(typed))).toBe(plain))

test.each(['', 'abc', '1,5', Number.NaN, '1e999999999'])('%s is no amount', (typed) => {
  expect(() => parseUsd(typed)).toThrow()
})

test('an amount survives being written and read', () => {
  fc.assert(
    fc.property(amount, (pico) => parseUsd(formatUsd(pico)) === pico),
    { seed: 1 },
  )
})

test('division rounds half to even, whatever the signs', () => {
  const pairs = [
    [5n, 2n],
    [7n, 2n],
    [-5n, 2n],
    [7n, -2n],
    [-7n, -2n],
    [2n, 3n],
    [-2n, 3n],
    [0n, 3n],
  ]
  expect(pairs.map(([a, b]) => divideRounded(a, b))).toEqual([2n, 4n, -2n, -4n, 4n, 1n, -1n, 0n])
})

test('shares add up, and each is within one of its exact value', () => {
  const weights = fc.array(fc.bigInt(-50n, 1000n), { minLength: 1 }).filter((each) => sum(each) !== 0n)
  const property = fc.property(amount, weights, (total, each) => {
    const shares = allocate(total, each)
    expect(sum(shares)).toBe(total)
    shares.forEach((share, i) => {
      expect((share * sum(each) - total * each[i]) ** 2n).toBeLessThan(sum(each) ** 2n)
    })
  })
  fc.assert(property, { seed: 1 })
})

test('ties go to the earlier share, and weightless shares are even', () => {
  expect(allocate(100n, [1n, 1n, 1n])).toEqual([34n, 33n, 33n])
  expect(allocate(-100n, [1n, 1n, 1n])).toEqual([-34n, -33n, -33n])
  expect(allocate(5n, [0n, 0n])).toEqual([3n, 2n])
  expect(allocate(0n, [])).toEqual([])
})

test.each([
  ['0', '$0.00'],
  ['0.000002', '$0.000002'],
  ['0.02043715', '$0.0204'],
  ['0.5', '$0.50'],
  ['0.9999', '$1.00'],
  ['1.005', '$1.01'],
  ['-12.3', '-$12.30'],
  ['2000000', '$2,000,000.00'],
])('%s is shown as %s', (decimal, shown) => expect(displayUsd(decimal)).toBe(shown))
