import { DAY_MS, type Range } from '../../schema/calendar.ts'
import type { AlertSettings, Finding } from '../finding.ts'
import { findJump, jumpFinding, NORM_DAYS, RATE_RULES } from '../rules/jump.ts'
import { type Count, type RateRule, total } from '../rules/rates.ts'
import type { Scan } from './scans.ts'

/** The days whose calls are the norm of the day that begins at `dayStart`. */
export function normRange(dayStart: number): Range {
  return { from: dayStart - NORM_DAYS * DAY_MS, to: dayStart }
}

/** Each subject's calls in those days. */
export function normsOf(scans: readonly Scan[], { rule }: RateRule, dayStart: number): Map<string, Count> {
  const { from, to } = normRange(dayStart)
  const norms = new Map<string, Count>()
  for (const scan of scans.filter((day) => day.to > from && day.from < to)) {
    for (const [subject, buckets] of scan.tallies[rule]) {
      norms.set(subject, total([norms.get(subject) ?? total([]), ...buckets]))
    }
  }
  return norms
}

/** The clearest jump of each subject on each day that ends after `since`. */
export function pastJumps(scans: readonly Scan[], settings: AlertSettings, since: number): Finding[] {
  return RATE_RULES.flatMap((rule) => {
    const limits = settings[rule.rule]
    if (limits === false) return []
    return scans
      .filter(({ to }) => to > since)
      .flatMap(({ day, from, tallies }) => {
        const norms = normsOf(scans, rule, from)
        return tallies[rule.rule].flatMap(([subject, buckets]) => {
          const before = norms.get(subject) ?? total([])
          const [jump] = buckets
            .flatMap(({ bad }, last) => (bad > 0 && findJump(buckets.slice(0, last + 1), before, limits)) || [])
            .sort((a, b) => b.evidence - a.evidence)
          return jump ? jumpFinding(rule, subject, day, jump) : []
        })
      })
  })
}
