import { displayCount, displayPercent, plural } from '../../text/words.ts'
import { type AlertSettings, type Finding, idOf } from '../finding.ts'
import { badOutput } from './bad-output.ts'
import { type Bucket, type Count, type RateRule, total } from './rates.ts'
import { toolFailures } from './tool-failures.ts'

type RateLimits = Exclude<AlertSettings['tool_failures'], false>

/** A stretch of time in which far more calls went wrong than before it. */
interface Jump extends Bucket {
  norm: Count
  evidence: number
}

export const RATE_RULES: readonly RateRule[] = [toolFailures, badOutput]
/** The days before that make up the norm. */
export const NORM_DAYS = 7
/** On the G-test. A steady rate passes it about once in 250,000 tries. */
const MIN_EVIDENCE = 20

/** The clearest jump that lasts until the last bucket. The norm is `before` and the buckets ahead of the jump. */
export function findJump(buckets: readonly Bucket[], before: Count, limits: RateLimits): Jump | undefined {
  const all = total([before, ...buckets])
  const run = buckets.findLast(({ bad }) => bad > 0)?.run ?? ''
  let best: Jump | undefined
  let recent: Count = { calls: 0, bad: 0 }
  for (const bucket of buckets.toReversed()) {
    recent = total([recent, bucket])
    const norm = { calls: all.calls - recent.calls, bad: all.bad - recent.bad }
    if (norm.calls === 0 || recent.bad < limits.min_count || !reachesMinRate(recent, limits)) continue
    if (rateOf(recent) < limits.factor * rateOf(norm)) continue
    const evidence = 2 * (likelihood(recent) + likelihood(norm) - likelihood(all))
    if (evidence >= (best?.evidence ?? MIN_EVIDENCE)) best = { ...recent, at: bucket.at, run, norm, evidence }
  }
  return best
}

export function reachesMinRate(count: Count, { min_rate }: RateLimits): boolean {
  return count.bad > 0 && count.bad * 100 >= Number(min_rate) * count.calls
}

/** A subject alerts once a day. */
export function jumpId({ rule }: RateRule, subject: string, day: string): string {
  return idOf(rule, subject, day)
}

export function jumpFinding(rule: RateRule, subject: string, day: string, jump: Jump): Finding {
  const share = `${displayCount(jump.bad)} of ${plural(jump.calls, 'call')} (${displayPercent(rateOf(jump))})`
  return {
    id: jumpId(rule, subject, day),
    rule: rule.rule,
    at_ms: jump.at,
    // The counts are of all tenants.
    tenant: '',
    run: jump.run,
    subject,
    summary: `${rule.summary(subject, share)}; its norm is ${displayPercent(rateOf(jump.norm))}.`,
    value: rateOf(jump).toFixed(4),
    threshold: '',
  }
}

function rateOf({ calls, bad }: Count): number {
  return bad / calls
}

/** The log-likelihood of the counts at their own rate. */
function likelihood({ calls, bad }: Count): number {
  return [bad, calls - bad].reduce((sum, part) => sum + (part === 0 ? 0 : part * Math.log(part / calls)), 0)
}
