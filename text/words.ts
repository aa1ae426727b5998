export const UNATTRIBUTED = '(unattributed)'

const counts = new Intl.NumberFormat('en-US')
const shortCounts = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 })

export function displayCount(count: number): string {
  return counts.format(count)
}

/** 12.3M */
export function displayShortCount(count: number): string {
  return shortCounts.format(count)
}

/** "1 call", "1,200 calls". */
export function plural(count: number, noun: string): string {
  return `${displayCount(count)} ${noun}${count === 1 ? '' : 's'}`
}

/** A fraction as a percentage, with a decimal only where it is small. */
export function displayPercent(fraction: number): string {
  const percent = fraction * 100
  return `${Math.abs(percent) < 10 && percent !== 0 ? percent.toFixed(1) : displayCount(Math.round(percent))}%`
}

/** "+31%", or "new" when there was nothing before. The amounts are decimal strings. */
export function displayChange(before: string, after: string): string {
  if (Number(before) === 0) return Number(after) === 0 ? '' : 'new'
  const change = Number(after) / Number(before) - 1
  return `${change > 0 ? '+' : ''}${displayPercent(change)}`
}

/** A period with its last day included, as people say it: "14–20 Sep 2026". The ends are ISO times. */
export function displayPeriod({ from, to }: { from: string; to: string }, timeZone: string): string {
  const clock = new Intl.DateTimeFormat('en-GB', { timeZone, timeStyle: 'medium' })
  const wholeDays = [from, to].every((time) => clock.format(new Date(time)) === '00:00:00')
  const format = new Intl.DateTimeFormat('en-GB', {
    timeZone,
    dateStyle: 'medium',
    ...(wholeDays ? {} : { timeStyle: 'short' }),
  })
  return format.formatRange(new Date(from), new Date(Date.parse(to) - (wholeDays ? 1 : 0)))
}
