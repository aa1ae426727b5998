const threeDigits = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 })

const TIMES = [
  ['d', 86_400_000],
  ['h', 3_600_000],
  ['min', 60_000],
  ['s', 1000],
  ['ms', 1],
] as const

const SIZES = [
  ['MB', 1_000_000],
  ['kB', 1000],
  ['B', 1],
] as const

function inUnits(amount: number, units: readonly (readonly [string, number])[]): string {
  const [name, size] = units.find(([, size]) => amount >= size || size === 1) ?? ['', 1]
  return `${threeDigits.format(amount / size)} ${name}`
}

/** 340 ms, 12.5 s, 1.5 min */
export function displayDuration(ms: number): string {
  return inUnits(ms, TIMES)
}

/** 12.5 kB */
export function displayBytes(bytes: number): string {
  return inUnits(bytes, SIZES)
}

const clocks = new Map<string, Intl.DateTimeFormat>()

/** "14 Sept 2026, 08:00:12", from an ISO time. */
export function displayTime(time: string, timeZone: string): string {
  const clock =
    clocks.get(timeZone) ?? new Intl.DateTimeFormat('en-GB', { timeZone, dateStyle: 'medium', timeStyle: 'medium' })
  clocks.set(timeZone, clock)
  return clock.format(new Date(time))
}
