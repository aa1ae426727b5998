import { EXPECTED_LABELS, type QualityRow } from '../../schema/quality-rollup.ts'
import { displayUsd } from '../../text/money.ts'
import { plural } from '../../text/words.ts'
import { codeFix } from './fixes.ts'
import { shareOf, sightings, usdOf } from './rows.ts'
import type { Finding, Fix } from './types.ts'

const FIXES: Fix[] = [
  codeFix('End every span, and flush before the process exits', 'await tracerProvider.shutdown()'),
  {
    title: 'Send every span, from the services that call these too. A Collector must not sample or filter them either',
    language: 'shell',
    text: 'export OTEL_TRACES_SAMPLER=always_on',
  },
  {
    title: 'To find the runs',
    language: 'shell',
    text: 'spanledger sql "SELECT DISTINCT run, service, day FROM steps WHERE orphan ORDER BY day DESC LIMIT 20"',
  },
]

export function orphansOf(rows: QualityRow[]): QualityRow[] {
  return rows.filter(({ outcome, orphan }) => outcome === 'billed' && orphan === 1)
}

/** A parent that never came is the only sign that lost spans leave. */
export function missingParents(rows: QualityRow[]): Finding[] {
  const orphans = orphansOf(rows)
  if (orphans.length === 0) return []
  const [cost, seen] = [usdOf(orphans), sightings(orphans)]
  // A caller that sends its own spans elsewhere does no harm, as long as the labels are beneath it.
  const lacksLabels = orphans.some((row) => EXPECTED_LABELS.some((label) => row[`no_${label}`] === 1))
  return [
    {
      kind: 'missing_parent',
      severity: lacksLabels ? 'warning' : 'info',
      subject: 'parent_span_id',
      title: 'Calls beneath a span that has not arrived',
      detail:
        `Totals include ${plural(seen.calls, 'call')} (${displayUsd(cost)}) whose trace is incomplete. The run may ` +
        'still be going, or its caller may send spans elsewhere. If not, spans are sampled or lost, and calls may be too.',
      at_stake_usd: cost,
      share: shareOf(cost, usdOf(rows)),
      ...seen,
      fixes: FIXES,
    },
  ]
}
