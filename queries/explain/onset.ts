/** Indexes into the series. `end` is exclusive, and is the series' length while the shift lasts. */
export interface Shift {
  start: number
  end: number
  rise: boolean
}

/** Keeps a day without cost from outweighing all others in logarithms; a part of the mean. */
const FLOOR = 0.1
/** How much a flat week is preferred. It decides where two weeks alone cannot tell a rhythm from a step. */
const FLATNESS = 0.02
/** The part of the variation that a shift must explain. */
const CLEAR = 0.6
/** How much better a shift that ends must fit: it has more freedom to fit noise, and dips are rarer than spikes. */
const HANDICAP = { lasting: 1, spike: 2, dip: 6 }
const SMALLEST_SHIFT = Math.log(1.03)
/** A day is partly shifted when it has this part of the height, and that is this many times its noise. */
const PARTLY = { height: 0.08, noise: 3.5 }
const FEWEST_SPARE_DAYS = 4

/**
 * The stretch of consecutive days whose cost stands apart, by least squares on
 * log(cost) = the weekday's level + a shift within the stretch.
 * This is statistics, not accounting, so floats will do.
 */
export function findShift(costs: readonly number[]): Shift | null {
  const days = costs.length
  // Until a weekday repeats, any shift could be the rhythm.
  if (days <= 7 || costs.every((cost) => cost === 0)) return null
  const logs = logsOf(costs)
  const weekdays = byWeekday(logs).map((weekday) => ({ ...weekday, pull: 1 / (weekday.count + FLATNESS) }))
  const weekdayOf = (index: number): (typeof weekdays)[number] => weekdays[index % 7] as (typeof weekdays)[number]
  const weight = weekdays.reduce((sum, { count, pull }) => sum + count * pull, 0)
  const mean = weekdays.reduce((soFar, { sum, pull }) => soFar + sum * pull, 0) / weight
  const residuals = logs.map((log, index) => {
    const { sum, count, pull } = weekdayOf(index)
    return log - mean - (sum - count * mean) * pull
  })
  const variation = residuals.reduce((sum, residual, index) => sum + residual * ((logs[index] as number) - mean), 0)

  let best: { shift: Shift | null; misfit: number } = { shift: null, misfit: Infinity }
  for (let start = 1; start < days; start++) {
    let [excess, spread, pulled] = [0, 0, 0]
    for (let end = start + 1; end <= days; end++) {
      const { pull } = weekdayOf(end - 1)
      excess += residuals[end - 1] as number
      spread += 1 - (2 * Math.floor((end - 1 - start) / 7) + 1) * pull
      pulled += pull
      const height = excess / (spread - (FLATNESS * pulled ** 2) / weight)
      const left = variation - height * excess
      const misfit = left * HANDICAP[end === days ? 'lasting' : height > 0 ? 'spike' : 'dip']
      if (!(misfit < best.misfit) || Math.abs(height) < SMALLEST_SHIFT) continue
      best = { shift: { start, end, rise: height > 0 }, misfit }
    }
  }
  return best.shift !== null && explainedPart(logs, best.shift) > CLEAR ? best.shift : null
}

/**
 * Whether the day before one edge of a shift has moved part of the way already. A change that comes late in a day
 * leaves that day nearer to the old level, so the fit puts the edge a day later.
 */
export function beginsTheDayBefore(costs: readonly number[], shift: Shift, edge: 'start' | 'end'): boolean {
  const day = shift[edge] - 1
  if (day === (edge === 'start' ? 0 : shift.start)) return false
  const within = withoutRhythm(marksOf(costs, shift), day)
  const varied = withoutRhythm(logsOf(costs), day)
  const others = (values: number[]): number[] => values.toSpliced(day, 1)
  const height = dot(others(within), others(varied)) / dot(others(within), others(within))
  const misfits = varied.map((value, index) => value - height * (within[index] as number))
  // Seven weekdays, the height and the day itself are fitted.
  const spareDays = costs.length - 9
  const twins = costs.filter((_, index) => index % 7 === day % 7).length - 1
  const noise = Math.sqrt((dot(others(misfits), others(misfits)) / spareDays) * (1 + 1 / twins))
  const excess = misfits[day] as number
  const part = excess / (edge === 'start' ? height : -height)
  return spareDays >= FEWEST_SPARE_DAYS && part > PARTLY.height && Math.abs(excess) > PARTLY.noise * noise
}

function logsOf(costs: readonly number[]): number[] {
  const floor = (FLOOR * costs.reduce((sum, cost) => sum + cost, 0)) / costs.length
  return costs.map((cost) => Math.log(cost + floor))
}

/** 1 for each day within the shift, and else 0. */
function marksOf(days: readonly number[], { start, end }: Shift): number[] {
  return days.map((_, index) => Number(index >= start && index < end))
}

function dot(a: readonly number[], b: readonly number[]): number {
  return a.reduce((sum, value, index) => sum + value * (b[index] as number), 0)
}

/** Of the variation between days of the same weekday. */
function explainedPart(logs: readonly number[], shift: Shift): number {
  const within = withoutRhythm(marksOf(logs, shift))
  const varied = withoutRhythm(logs)
  return dot(within, varied) ** 2 / (dot(within, within) * dot(varied, varied))
}

/** Each value less the mean of its weekday, in which the day `apart` has no say. */
function withoutRhythm(values: readonly number[], apart?: number): number[] {
  const means = byWeekday(values, apart).map(({ sum, count }) => sum / count)
  return values.map((value, index) => value - (means[index % 7] as number))
}

function byWeekday(values: readonly number[], apart?: number): { count: number; sum: number }[] {
  return Array.from({ length: 7 }, (_, weekday) => {
    const own = values.filter((_, index) => index % 7 === weekday && index !== apart)
    return { count: own.length, sum: own.reduce((sum, value) => sum + value, 0) }
  })
}
