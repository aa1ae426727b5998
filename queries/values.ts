import { type SqlBool, sql } from 'kysely'
import { within } from '../schema/kysely.ts'
import type { Usd } from '../schema/measures.ts'
import type { QueryContext } from './context.ts'
import { costSql } from './cost-sql.ts'
import type { Column, Filter } from './filters.ts'
import type { Period } from './period.ts'

const MAX_VALUES = 50
const MAX_TAG_KEYS = 500

export interface Values {
  values: { value: string | null; cost_usd: Usd }[]
  more: boolean
}

/** The values of a dimension that contain some text in any letter case: an exact match first, then the dearest. */
export async function searchValues(
  context: QueryContext,
  { dimension, search, where, period }: { dimension: Column; search: string; where: Filter[]; period: Period },
): Promise<Values> {
  const sums = await costSql(context, { by: [dimension], where, range: period, timezone: period.timezone }, {})
  const rows = await sums
    ?.$if(search !== '', (query) =>
      query
        .having(sql<SqlBool>`positionCaseInsensitiveUTF8(d0, ${search}) > 0`)
        .orderBy(sql`lengthUTF8(d0) = lengthUTF8(${search})`, 'desc'),
    )
    .orderBy('cost_usd', 'desc')
    .orderBy('d0')
    .limit(MAX_VALUES + 1)
    .execute()
  const values = (rows ?? []).map((row) => ({ value: (row.d0 as string) || null, cost_usd: row.cost_usd as Usd }))
  return { values: values.slice(0, MAX_VALUES), more: values.length > MAX_VALUES }
}

/** The keys that `tag.<key>` can group billed steps by. */
export async function tagKeys({ db }: QueryContext, { period }: { period: Period }): Promise<string[]> {
  const rows = await db
    .selectFrom('billed_steps as source')
    .select(sql<string>`arrayJoin(mapKeys(source.tags))`.as('key'))
    .where(within([period]))
    .groupBy('key')
    .orderBy('key')
    .limit(MAX_TAG_KEYS)
    .execute()
  return rows.map(({ key }) => key)
}
