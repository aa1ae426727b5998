import { parseUsd, sumBy } from '../../pricing/money.ts'
import { TOKEN_CLASSES, type TokenClass } from '../../pricing/usage.ts'
import type { Bridge } from './bridge.ts'
import { largest, scaled } from './exact.ts'
import { type Line, type Pair, pairBy, totals } from './lines.ts'

/** Prompts and output grow apart and cost differently, so each is bridged by itself. */
type Part = readonly TokenClass[]
const PARTS: readonly Part[] = [['input', 'cache_read', 'cache_write'], ['output']]
const MILLION = 1_000_000n

/** Takes one step's token cost from its new calls at the old cost per call to what it really was. */
export function bridgeTokens(step: Pair<Line[]>, bridge: Bridge): void {
  const calls = totals(step, (line) => line.calls)
  const variants = [...pairBy(step, (line) => line.variant).values()]
  for (const part of PARTS) {
    const expected = scaled(costOf(step.before, part), calls.after, calls.before)
    const atOldMix = costAtOldMix(step, variants, part)
    bridge.tokens_per_call += atOldMix - expected
    bridge.model_mix += sumBy(variants, (variant) => bridgeVariant(variant, step, part, bridge)) - atOldMix
  }
}

function tokensOf(lines: Line[], part: Part): bigint {
  return sumBy(lines, (line) => sumBy(part, (name) => line.tokens[name]))
}

function costOf(lines: Line[], part: Part): bigint {
  return sumBy(lines, (line) => sumBy(part, (name) => line.costs[name]))
}

/**
 * What the new tokens would have cost had each model kept its share of the calls. A model that lost calls gets them
 * back at the size of its own, and the models that gained keep the tokens that are left.
 */
function costAtOldMix(step: Pair<Line[]>, variants: Pair<Line[]>[], part: Part): bigint {
  const calls = totals(step, (line) => line.calls)
  const tokens = { before: tokensOf(step.before, part), after: tokensOf(step.after, part) }
  const shares = variants
    .filter(({ before }) => before.length > 0)
    .map((variant) => {
      const own = totals(variant, (line) => line.calls)
      const due = scaled(own.before, calls.after, calls.before)
      const weight =
        own.after > 0n
          ? scaled(tokensOf(variant.after, part), due, own.after)
          : scaled(tokensOf(variant.before, part), tokens.after, tokens.before)
      return { variant, gained: own.after > due, weight }
    })
  const left = tokens.after - sumBy(shares, ({ gained, weight }) => (gained ? 0n : weight))
  const ofGainers = sumBy(shares, ({ gained, weight }) => (gained ? weight : 0n))
  for (const share of shares) if (share.gained && left > 0n) share.weight = scaled(share.weight, left, ofGainers)
  const allWeights = sumBy(shares, ({ weight }) => weight)
  if (allWeights === 0n) return valued(tokens.after, part, [step.before, step.after], step)
  return sumBy(shares, ({ variant, weight }) =>
    valued(scaled(tokens.after, weight, allWeights), part, [variant.before, variant.after], variant),
  )
}

/** Adds what changed within one model, and returns what its new tokens would have cost without that. */
function bridgeVariant(variant: Pair<Line[]>, step: Pair<Line[]>, part: Part, bridge: Bridge): bigint {
  let atOldCache = 0n
  for (const band of pairBy(variant, (line) => line.card?.contextAbove).values()) {
    const splits = [band.before, variant.before, step.before, band.after]
    const expected = valued(tokensOf(band.after, part), part, splits, band)
    atOldCache += expected
    bridge.cache -= expected
    const isRepriced = new Set([...band.before, ...band.after].map(({ card }) => card?.id)).size > 1
    for (const name of part) {
      const atOldRate = atRate(tokensOf(band.after, [name]), name, band)
      bridge.cache += atOldRate
      // On one rate card, a class costs more only through its parts: 1-hour writes, audio, images.
      const driver = isRepriced ? 'price' : name === 'cache_write' && band.after[0]?.card ? 'cache' : 'other'
      bridge[driver] += costOf(band.after, [name]) - atOldRate
    }
  }
  if (tokensOf(variant.before, part) === 0n) return atOldCache
  // Long-context rates follow from longer prompts.
  const atOldBands = scaled(costOf(variant.before, part), tokensOf(variant.after, part), tokensOf(variant.before, part))
  bridge.tokens_per_call += atOldCache - atOldBands
  return atOldBands
}

/** Tokens, split into classes as the first of `splits` that has any is, at the rates of `rated`. */
function valued(tokens: bigint, part: Part, splits: Line[][], rated: Pair<Line[]>): bigint {
  const split = splits.find((lines) => tokensOf(lines, part) > 0n) ?? []
  const all = tokensOf(split, part)
  return sumBy(part, (name) => atRate(scaled(tokens, tokensOf(split, [name]), all), name, rated))
}

/** At the earlier rate where there is one: what was paid, else what the rate card says. */
function atRate(tokens: bigint, name: TokenClass, { before, after }: Pair<Line[]>): bigint {
  if (tokens === 0n) return 0n
  for (const lines of [before, after]) {
    const paidFor = tokensOf(lines, [name])
    if (paidFor > 0n) return scaled(costOf(lines, [name]), tokens, paidFor)
    const card = largest(lines, (line) => line.calls)?.card
    if (card) return scaled(tokens, parseUsd(card.rates[name] ?? 0), MILLION)
  }
  const reported = [...before, ...after]
  return scaled(costOf(reported, TOKEN_CLASSES), tokens, tokensOf(reported, TOKEN_CLASSES))
}
