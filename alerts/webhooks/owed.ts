import { type SqlBool, sql } from 'kysely'
import type { Database } from '../../schema/kysely.ts'
import { present } from '../finding.ts'
import { alertTables, FINDING_COLUMNS } from '../store.ts'
import type { Message } from './message.ts'

const MAX_OF_EACH_RULE = 50

/** The alerts for a webhook that fired after `since`, and when the last of them did. */
export async function owedMessage(
  db: Database,
  webhook: string,
  since: number,
  baseUrl: string,
): Promise<{ message: Message; through: number } | null> {
  const owed = alertTables(db)
    .selectFrom('alerts')
    .select(FINDING_COLUMNS)
    .select([
      sql<number>`row_number() OVER (PARTITION BY rule ORDER BY fired_ms, toFloat64OrZero(value) DESC, id)`.as('place'),
      sql<number>`count() OVER (PARTITION BY rule)`.as('alike'),
      sql<number>`max(fired_ms) OVER ()`.as('through'),
    ])
    .where('fired_ms', '>', since)
    .where(sql<SqlBool>`has(splitByChar(',', webhooks), ${webhook})`)
  const rows = await db
    .selectFrom(owed.as('owed'))
    .selectAll()
    .where('place', '<=', MAX_OF_EACH_RULE)
    .orderBy('place')
    .orderBy('rule')
    .execute()
  if (rows[0] === undefined) return null
  const counts = Object.fromEntries(rows.map(({ rule, alike }) => [rule, alike]))
  const message = {
    total: Object.values(counts).reduce((sum, count) => sum + count),
    counts,
    url: `${baseUrl}/alerts`,
    alerts: rows.map((row) => present(row, baseUrl)),
  }
  return { message, through: rows[0].through }
}
