import { type RawBuilder, type SqlBool, sql } from 'kysely'
import { PATH_SEPARATOR } from '../../config/dimensions.ts'
import { formatUsd, parseUsd } from '../../pricing/money.ts'
import { COST_PARTS } from '../../schema/measures.ts'
import { displayUsd } from '../../text/money.ts'
import type { AlertSettings } from '../finding.ts'
import { MAIN_PATH, onPath, type RunCheck } from './run-check.ts'

const OTHER_PATHS = '*'

const COST = sql.join(
  COST_PARTS.map((part) => sql.ref(`source.${part}`)),
  sql` + `,
)

/** A call counts against each listed path that it is on or under, and against "*" when there is none. */
export function costPerRun({ cost_per_run: limits }: AlertSettings): RunCheck[] {
  const { [OTHER_PATHS]: fallback, ...listed } = limits || {}
  const paths = Object.entries(listed).map(([typed, limit]) => ({
    path: typed.split(/\s*>\s*/).join(PATH_SEPARATOR),
    limit,
  }))
  const checks = paths.map(({ path, limit }) => check(path, limit, isUnder(path), sql.val(path)))
  if (fallback === undefined) return checks

  const elsewhere = sql<SqlBool>`NOT (${sql.join([sql`0`, ...paths.map(({ path }) => isUnder(path))], sql` OR `)})`
  const dependsOnParents = (cost: string): boolean => paths.some(({ limit }) => parseUsd(cost) <= parseUsd(limit))
  return [...checks, { ...check(OTHER_PATHS, fallback, elsewhere, MAIN_PATH), dependsOnParents }]
}

function isUnder(path: string): RawBuilder<SqlBool> {
  return sql`(source.business_path = ${path} OR startsWith(source.business_path, ${path + PATH_SEPARATOR}))`
}

function check(scope: string, limit: string, counts: RawBuilder<SqlBool>, subject: RawBuilder<string>): RunCheck {
  return {
    rule: 'cost_per_run',
    scope,
    value: sql`sumIf(${COST}, ${counts})`,
    limit: sql`toDecimal128(${formatUsd(parseUsd(limit))}, 12)`,
    threshold: limit,
    subject,
    summary: (cost, path) => `A run spent ${displayUsd(cost)}${onPath(path)}; the limit is ${displayUsd(limit)}.`,
  }
}
