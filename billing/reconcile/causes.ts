import dayjs from 'dayjs'
import { abs, formatUsd, parseUsd, sumBy } from '../../pricing/money.ts'
import { TOKEN_CLASSES } from '../../pricing/usage.ts'
import { displayUsd } from '../../text/money.ts'
import { displayCount, displayPercent, plural } from '../../text/words.ts'
import { countOf } from './lists.ts'
import { roundingOf } from './overlap.ts'
import { FEES, gapOf, type Pair, UNNAMED } from './pairs.ts'

/** Each kind of cause, with a name short enough for a table. */
export const CAUSES = {
  no_bill: 'No bill for the day',
  rounding: 'Rounding',
  neighbouring_day: 'Billed on the neighbouring day',
  fees: 'Fees',
  no_spans: 'No spans',
  not_billed: 'Not on the bill',
  unpriced: 'Unpriced calls',
  no_usage: 'Calls without usage',
  cache_not_recorded: 'Cache not recorded',
  tokens: 'Token counts differ',
  ratio: 'Constant ratio',
  rates: 'Rates differ',
  token_class: 'One kind of token',
} as const

export interface Cause {
  kind: keyof typeof CAUSES
  title: string
  evidence: string
}

/** What else is known of the pair's provider. */
interface Surroundings {
  isCovered: boolean
  dayHasCalls: boolean
  /** The same model on every day. */
  series: ReadonlyMap<string, Pair>
  steadyRatio: number | null
}

/** Figures within this share of each other are taken to be the same. */
const CLOSE = 0.002
const MIN_STEADY_PARTS = 2

/** The likely causes of a gap, the likeliest first. None where there is no gap, or where the data shows none. */
export function causesOf(pair: Pair, around: Surroundings): Cause[] {
  const unpriced = unpricedCauses(pair)
  if (!around.isCovered) return [cause('no_bill', 'No loaded bill covers this day.')]
  if (gapOf(pair) === 0n) return unpriced
  if (abs(gapOf(pair)) <= roundingOf(pair.lines)) {
    return [cause('rounding', `The bill rounds each line to $${pair.lines[0]?.bill.roundedTo}.`), ...unpriced]
  }
  const decisive = shiftCause(pair, around) ?? absenceCause(pair, around)
  if (decisive) return [decisive, ...unpriced]
  const counts = cacheCause(pair) ?? tokensCause(pair)
  const found = [...unpriced, counts, feesCause(pair)].filter((each) => each !== null)
  // A few missing calls do not hide a discount.
  const isSlight =
    counts?.kind !== 'cache_not_recorded' && quantitiesOf(pair).every((of) => isClose(of.billed, of.metered))
  const price = found.length === 0 || (isSlight && around.steadyRatio !== null) ? priceCause(pair, around) : null
  return price ? [price, ...found] : found
}

/** Billed over metered, where that is the same, but for rounding, in all the parts that have both. */
export function steadyRatioOf(parts: readonly Pick<Pair, 'billed' | 'metered' | 'lines'>[]): number | null {
  const both = parts.filter(({ billed, metered }) => billed > 0n && metered > 0n)
  const ratio = Number(sumBy(both, ({ billed }) => billed)) / Number(sumBy(both, ({ metered }) => metered))
  const isSteady = both.every(({ billed, metered, lines }) => {
    const expected = ratio * Number(metered)
    return Math.abs(Number(billed) - expected) <= CLOSE * expected + Number(roundingOf(lines))
  })
  const telling = both.filter(({ billed, metered, lines }) => abs(billed - metered) > roundingOf(lines))
  return isSteady && telling.length >= MIN_STEADY_PARTS && !isClose(ratio, 1) ? ratio : null
}

function cause(kind: Cause['kind'], evidence: string): Cause {
  return { kind, title: CAUSES[kind], evidence }
}

function isClose(a: number, b: number): boolean {
  return Math.abs(a - b) <= CLOSE * Math.max(Math.abs(a), Math.abs(b))
}

function dollars(pico: bigint): string {
  return displayUsd(formatUsd(pico))
}

function unpricedCauses({ calls }: Pair): Cause[] {
  const [unknown, blank] = ['unknown_model', 'no_usage'].map((status) =>
    countOf(calls, (row) => (row.price_status === status ? row.calls : 0)),
  )
  return [
    unknown ? cause('unpriced', `No price for ${plural(unknown, 'call')}. Add one in the settings.`) : [],
    blank ? cause('no_usage', `No token counts in ${plural(blank, 'call')}, as when a stream omits its usage.`) : [],
  ].flat()
}

function shiftCause(pair: Pair, { series }: Surroundings): Cause | null {
  const neighbour = [-1, 1]
    .map((days) => series.get(dayjs(pair.day).add(days, 'day').format('YYYY-MM-DD')))
    .find((other) => {
      if (other === undefined || gapOf(other) === 0n) return false
      const isSame = (a: bigint, b: bigint): boolean =>
        a !== 0n && (isClose(Number(a), Number(b)) || abs(a - b) <= roundingOf([...pair.lines, ...other.lines]))
      const isSwapped = pair.billed === 0n || !isClose(Number(pair.metered), Number(other.metered))
      return (
        isSame(gapOf(pair), -gapOf(other)) ||
        (isSwapped && (isSame(pair.billed, other.metered) || isSame(pair.metered, other.billed)))
      )
    })
  if (neighbour === undefined) return null
  const why = 'Calls near midnight, or a bill that is not in UTC, do that.'
  return cause('neighbouring_day', `The amount turns up on ${neighbour.day} on the other side. ${why}`)
}

function absenceCause({ item, lines, calls }: Pair, { dayHasCalls }: Surroundings): Cause | null {
  if (item === FEES) return cause('fees', 'Charges that are not for tokens differ: searches, tools, tax or credits.')
  if (lines.length === 0) {
    const count = plural(
      countOf(calls, (row) => row.calls),
      'call',
    )
    return cause('not_billed', `The bill has nothing for ${count}. Another account may pay for them.`)
  }
  if (calls.length > 0) return null
  const model = item === UNNAMED ? 'another model' : 'this model'
  const which = dayHasCalls ? model : 'this provider'
  return cause('no_spans', `No call to ${which} was traced that day. Something that sends no spans may use the key.`)
}

function cacheCause({ lines, calls }: Pair): Cause | null {
  const isBilled = (kind: string): boolean => lines.some((line) => line.kind === kind && line.amount !== '0')
  const lacks = (tokens: 'cache_read_tokens' | 'cache_write_tokens'): boolean => calls.every((row) => row[tokens] === 0)
  const lacksReads =
    lacks('cache_read_tokens') && (isBilled('cache_read') || lines.some(({ kind, cache }) => kind === 'usage' && cache))
  if (calls.every(({ price_status }) => price_status === 'no_usage')) return null
  if (!lacksReads && !(lacks('cache_write_tokens') && isBilled('cache_write'))) return null
  const what = lacksReads ? 'reads' : 'writes'
  return cause('cache_not_recorded', `The bill has cache ${what} and no span does. Some libraries omit cache counts.`)
}

/** Each quantity that the bill states, beside ours. */
function quantitiesOf({ lines, calls }: Pair): { name: string; billed: number; metered: number }[] {
  const cached = countOf(calls, (row) => row.cache_read_tokens + row.cache_write_tokens)
  const metered = {
    prompt: cached + countOf(calls, (row) => row.input_tokens),
    cache: cached,
    output: countOf(calls, (row) => row.output_tokens),
  }
  return (['prompt', 'cache', 'output'] as const)
    .map((name) => ({ name, billed: countOf(lines, (line) => line[name]), metered: metered[name] }))
    .filter(({ billed }) => billed > 0)
}

function tokensCause(pair: Pair): Cause | null {
  const differences = quantitiesOf(pair)
    .filter(({ billed, metered }) => billed !== metered)
    .map(({ name, billed, metered }) => `${name} ${displayCount(billed)} against ${displayCount(metered)}`)
  return differences.length > 0 ? cause('tokens', `Tokens billed against metered: ${differences.join('; ')}.`) : null
}

function feesCause({ lines, calls }: Pair): Cause | null {
  const billed = sumBy(lines, ({ kind, amount }) => (kind === 'fee' ? parseUsd(amount) : 0n))
  const metered = sumBy(calls, ({ other_cost_usd }) => parseUsd(other_cost_usd))
  if (billed === 0n || billed === metered) return null
  return cause('fees', `Fees of ${dollars(billed)} were billed, and ${dollars(metered)} metered.`)
}

/** For a gap that missing calls and tokens do not explain. */
function priceCause(pair: Pair, { steadyRatio }: Surroundings): Cause | null {
  const classes = TOKEN_CLASSES.map((name) => ({
    name,
    lines: pair.lines.filter(({ kind }) => kind === name),
    billed: sumBy(pair.lines, ({ kind, amount }) => (kind === name ? parseUsd(amount) : 0n)),
    metered: sumBy(pair.calls, (row) => parseUsd(row[`${name}_cost_usd`])),
  }))
  const ratio = steadyRatio ?? steadyRatioOf(classes)
  const tokensAgree = quantitiesOf(pair).length > 0
  if (ratio !== null) {
    const share = displayPercent(Math.abs(1 - ratio))
    const dearer = tokensAgree ? 'a surcharge' : 'a surcharge, or to a share of calls that is not traced'
    const reading =
      ratio < 1 ? 'less throughout, which points to a discount' : `more throughout, which points to ${dearer}`
    return cause('ratio', `The bill is ${share} ${reading}.`)
  }
  if (tokensAgree) return cause('rates', 'The token counts agree, so a price or a service tier differs from ours.')
  if (pair.lines.some(({ kind }) => kind === 'usage')) return null
  const [only, another] = classes.filter(({ billed, metered, lines }) => abs(billed - metered) > roundingOf(lines))
  if (only === undefined || another !== undefined) return null
  const amounts = `${dollars(only.billed)} billed, ${dollars(only.metered)} metered`
  return cause('token_class', `Only ${only.name.replace('_', ' ')} differs: ${amounts}.`)
}
