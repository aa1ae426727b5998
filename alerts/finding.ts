import { createHash } from 'node:crypto'
import type { ALERT_RULES } from '../config/sections/alerts.ts'
import type { Settings } from '../config/settings.ts'
import type { QueryContext } from '../queries/context.ts'
import { DAY_MS, dayOf, isoTime, MINUTE_MS } from '../schema/calendar.ts'

export type Rule = (typeof ALERT_RULES)[number]
export type AlertSettings = Settings['alerts']

/** What a rule found, as it is stored. Missing text is ''. */
export interface Finding {
  id: string
  rule: Rule
  at_ms: number
  tenant: string
  run: string
  subject: string
  summary: string
  value: string
  threshold: string
}

/** A finding as the API and the webhooks give it. */
export interface Alert {
  id: string
  rule: Rule
  at: string
  tenant: string | null
  run: string | null
  subject: string | null
  summary: string
  value: string | null
  threshold: string | null
  url: string
}

/** The same thing found twice has the same id, which is why it fires once. */
export function idOf(...about: (string | number)[]): string {
  return createHash('sha256').update(JSON.stringify(about)).digest('hex').slice(0, 24)
}

/** Spans that ended before this are history. */
export function liveSince({ now, settings }: QueryContext): number {
  return now - settings.alerts.live_minutes * MINUTE_MS
}

export function present(finding: Finding, baseUrl: string): Alert {
  const { id, rule, at_ms, tenant, run, subject, summary, value, threshold } = finding
  return {
    id,
    rule,
    at: isoTime(at_ms),
    tenant: tenant || null,
    run: run || null,
    subject: subject || null,
    summary,
    value: value || null,
    threshold: threshold || null,
    url: baseUrl + pathOf(finding),
  }
}

/** The page of the UI that shows it. A digest's subject is the Monday of its week, which the overview explains. */
function pathOf({ rule, run, subject }: Finding): string {
  if (rule === 'digest') return `/?from=${subject}&to=${dayOf(Date.parse(subject) + 7 * DAY_MS, 'UTC')}`
  return run === '' ? '/alerts' : `/runs/${encodeURIComponent(run)}`
}
