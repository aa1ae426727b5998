/** By nearest rank; 0 for no values. */
export function quantile(values: readonly number[], level: number): number {
  return Float64Array.from(values).sort()[Math.max(0, Math.ceil(level * values.length) - 1)] ?? 0
}

export function median(values: readonly number[]): number {
  return quantile(values, 0.5)
}

export function shareOf<Item>(items: readonly Item[], test: (item: Item) => boolean): number {
  return items.length === 0 ? 0 : items.filter(test).length / items.length
}

/**
 * How many times its usual size a value may be before chance no longer explains it, from the ratios of known values
 * to their usual sizes.
 *
 * Waste only ever adds, so the lower tail is clean even when the sample is not, and its mirror image is the first
 * guess. Values crowding around that guess show a longer upper tail, which is then measured itself. So is a second
 * cluster that is too common to be an accident: more than `habit` of the values.
 */
export function upperLimit(ratios: readonly number[], least: number, habit: number): number {
  const logs = ratios.filter((ratio) => ratio > 0).map(Math.log)
  const middle = median(logs)
  const below = (level: number): number => middle - quantile(logs, level)
  const caution = 1 + 6 / Math.max(logs.length, 10)
  const spread = caution * Math.min(1.5 * below(0.01) - 0.5 * below(0.1), 4.5 * below(0.2))
  const guess = Math.max(middle + spread, Math.log(least))

  const crowded = shareOf(logs, (value) => Math.abs(value - guess) < 0.15 * guess) > 0.02
  const near = logs.filter((value) => value < 2.5 * guess)
  const limit = crowded ? Math.max(guess, middle + 3.7 * (quantile(near, 0.8) - middle)) : guess
  const common = quantile(logs, 1 - habit)
  return Math.exp(pastTail(logs, common > limit ? common + guess : limit))
}

/** Known values that run on past a limit without a gap are its natural tail, so it moves beyond them, within reason. */
function pastTail(logs: readonly number[], limit: number): number {
  const gap = 0.12 * limit
  const near = logs.filter((value) => value > limit - gap).sort((a, b) => a - b)
  return Math.min(
    1.35 * limit,
    near.reduce((end, value) => (value <= end ? Math.max(end, value + gap) : end), limit),
  )
}
