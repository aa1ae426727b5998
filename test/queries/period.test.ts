import { describe, expect, test } from 'vitest'
import { resolvePeriod } from '../../queries/period.ts'
import { isoTime } from '../../schema/calendar.ts'
import { DEFAULT_SETTINGS } from '../support/settings.ts'

// A Wednesday.
const context = { settings: DEFAULT_SETTINGS, tenant: null, now: Date.parse('2026-09-23T12:00:00Z') }

async function ends(request: object) {
  const { from, to, previous } = await resolvePeriod(context, request)
  return [previous.from, previous.to, from, to]
    .map((time) => isoTime(time).replace(':00Z', '').replace('T00:00', ''))
    .join(' ')
}

describe('a period and the one before it', () => {
  test.each([
    [{}, '2026-09-07 2026-09-14 2026-09-14 2026-09-21'],
    [{ period: 'Last Week' }, '2026-09-07 2026-09-14 2026-09-14 2026-09-21'],
    [{ period: '2026-W38' }, '2026-09-07 2026-09-14 2026-09-14 2026-09-21'],
    [{ period: '2026-W01' }, '2025-12-22 2025-12-29 2025-12-29 2026-01-05'],
    [{ period: 'this-week' }, '2026-09-14 2026-09-16T12:00 2026-09-21 2026-09-28'],
    [{ period: 'this-month' }, '2026-08-01 2026-08-23T12:00 2026-09-01 2026-10-01'],
    [{ period: '2026-03' }, '2026-02-01 2026-03-01 2026-03-01 2026-04-01'],
    [{ period: '7d' }, '2026-09-09T12:00 2026-09-16T12:00 2026-09-16T12:00 2026-09-23T12:00'],
    [{ from: '2026/9/1', to: '2026-09-03 00:00' }, '2026-08-30 2026-09-01 2026-09-01 2026-09-03'],
    [
      { period: '2026-09-14', tz: 'Asia/Kolkata' },
      '2026-09-12T18:30 2026-09-13T18:30 2026-09-13T18:30 2026-09-14T18:30',
    ],
    // Clocks go forward at 02:00 in New York, and at midnight in Santiago.
    [
      { period: '2026-03-08', tz: 'America/New_York' },
      '2026-03-07T05:00 2026-03-08T05:00 2026-03-08T05:00 2026-03-09T04:00',
    ],
    [
      { period: '2026-09-06', tz: 'America/Santiago' },
      '2026-09-05T04:00 2026-09-06T04:00 2026-09-06T04:00 2026-09-07T03:00',
    ],
  ])('%j', async (request, expected) => {
    expect(await ends(request)).toBe(expected)
  })

  test.each([
    [{ period: 'last-wek' }, 'Did you mean "last-week"?'],
    [{ period: '2025-W53' }, '2025 has no week 53'],
    [{ period: '2026-13' }, 'no such date'],
    [{ from: '01/02/2026', to: '2026-03-01' }, 'Write the year first'],
    [{ from: '2026-02-30', to: '2026-03-05' }, 'no such date'],
    [{ from: '2026-03-01', to: '2026-03-01' }, '"to" is exclusive'],
    [{ period: '7d', from: '2026-03-01' }, 'not both'],
  ])('%j is refused', async (request, cause) => {
    await expect(ends(request)).rejects.toThrow(cause)
  })
})
