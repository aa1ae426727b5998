import type { Usd } from '../../schema/measures.ts'
import type { CatalogueFacts } from '../prices.ts'

/** `error`: totals lack some cost. `warning`: cost may be wrong or has no owner. `info`: totals are right as they are. */
export const SEVERITIES = ['error', 'warning', 'info'] as const

export const FINDING_KINDS = [
  'unpriced_model',
  'no_usage',
  'missing_fee',
  'missing_parent',
  'unattributed',
  'no_cache_counts',
  'cost_disagrees',
  'reported_cost',
  'unused_setting',
  'old_catalogue',
  'duplicate',
  'wrapper',
] as const

export const FIX_LANGUAGES = ['yaml', 'typescript', 'shell'] as const

export interface Fix {
  /** When to use it, and where it goes. */
  title: string
  language: (typeof FIX_LANGUAGES)[number]
  text: string
}

export interface Finding {
  kind: (typeof FINDING_KINDS)[number]
  severity: (typeof SEVERITIES)[number]
  /** The model, label, library or setting that it is about. */
  subject: string
  title: string
  detail: string
  calls: number
  /** `null` where it is not known, as for unpriced calls. */
  at_stake_usd: Usd | null
  /** Of the period's cost, or where that is not known, of its tokens or calls. Findings of one severity rank by it. */
  share: number
  /** The last day on which it was seen. */
  last_day: string | null
  /** Those that send most of it. */
  services: { service: string | null; calls: number }[]
  /** Alternatives, the likeliest first. */
  fixes: Fix[]
}

export interface Amount {
  calls: number
  cost_usd: Usd
}

export interface QualityReport {
  from: string
  to: string
  timezone: string
  total: Amount & { unpriced_calls: number }
  /** For each label, the calls without it. */
  unattributed: Record<'tenant' | 'business_type' | 'agent', Amount>
  /** The calls beneath a span that has not arrived. */
  missing_parent: Amount
  /** The spans that were not billed, and what they would have added. */
  double_counting_removed: Record<'wrapper' | 'duplicate', { spans: number; cost_usd: Usd }>
  catalogue: CatalogueFacts
  findings: Finding[]
  /** Lesser findings beyond the limit for their kind. */
  omitted_findings: number
  /** Only in an empty answer: the first and last days that do hold data, or `null` when none does. */
  data_days?: { first: string; last: string } | null
}
