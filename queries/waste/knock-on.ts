import { type RawBuilder, type SqlBool, sql } from 'kysely'
import type { Database } from '../../schema/kysely.ts'
import { over, type Rows } from '../../schema/rows.ts'

/** One kind of waste in a row: whether it was found, its own cost, and what the agent bore as a supervisor. */
export interface Claim {
  kind: string
  found: RawBuilder<SqlBool>
  amount: RawBuilder<number>
  borne: RawBuilder<number> | undefined
}

/**
 * From rows with `crew`, `run_cost` and `claimed`: a row for each finding, with `kind`, `wasted`, `knock_on` and the
 * `kept` columns. What a supervisor bore goes to the agents of its crew that caused it, in place of a finding of its own.
 */
export function settleCrews(db: Database, rows: Rows, claims: readonly Claim[], kept: readonly string[]): Rows {
  const each = claims.map(
    ({ kind, found, amount, borne = sql`0` }) => sql`(${kind}, ${found} > 0, ${amount}, toInt64(${borne}))`,
  )
  const byKind = (sum: (claim: Claim) => RawBuilder<unknown>): RawBuilder<unknown> =>
    sql`[${sql.join(claims.map((claim) => (claim.borne ? sql`toInt64(${sum(claim)})` : sql`0`)))}]`
  const isFlagged = sql.join(
    claims.map(({ found }) => found),
    sql` OR `,
  )
  // Grouping is several times quicker than a window over so many small crews. A tuple costs nothing to build, so the
  // claims become an array only for the few agents that are flagged.
  const crews = rows
    .select(byKind(({ found, borne }) => sql`countIf(${found} AND ${borne} = 0)`).as('causes'))
    .select(byKind(({ borne }) => sql`sum(${borne})`).as('borne'))
    .select(
      sql`groupArrayIf(((${sql.join(each)}), claimed, ${sql.join(kept.map(sql.ref))}), ${isFlagged})`.as('flagged'),
    )
    .groupBy('crew')
    .having(sql<SqlBool>`notEmpty(flagged)`)
  const listed = sql.raw(`[${claims.map((_, index) => `(one.1).${index + 1}`).join()}]`)
  const flagged = over(db, crews).select(['causes', 'borne', sql`arrayJoin(flagged)`.as('one')])
  const findings = over(db, flagged)
    .select(kept.map((name, index) => sql.raw(`one.${index + 3}`).as(name)))
    .select(sql`one.2`.as('claimed'))
    .select(
      sql`arrayJoin(arrayFilter(c -> (c.1).2 AND ((c.1).4 = 0 OR c.2 = 0), arrayZip(${listed}, causes, borne)))`.as(
        'claim',
      ),
    )
  return over(db, findings).select([
    ...kept,
    sql`(claim.1).1`.as('kind'),
    sql`if((claim.1).4 > 0, 0, least(intDivOrZero(claim.3, claim.2), run_cost - claimed))`.as('knock_on'),
    sql`(claim.1).3 + knock_on`.as('wasted'),
  ])
}
