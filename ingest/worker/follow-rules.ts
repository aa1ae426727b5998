import { isDeepStrictEqual } from 'node:util'
import { type Expression, type SqlBool, sql } from 'kysely'
import { isBundled, PRICING_RULES_VERSION } from '../../pricing/fingerprint.ts'
import type { Database } from '../../schema/kysely.ts'
import { readState, writeState } from '../../schema/state.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import { replayBatches } from '../log/queue.ts'
import { Rules } from '../rules.ts'

/** Raise it whenever settling would decide something differently: history is then settled again. */
const SETTLING_RULES_VERSION = 1
const CODE_VERSION = `${SETTLING_RULES_VERSION}.${PRICING_RULES_VERSION}`
const MAX_LISTED_MODELS = 5_000

/** The rules that history has been settled under, or is queued to be. */
interface Applied {
  code: string
  settingsText: string
  catalogueFingerprint: string
}

const EVERYTHING = sql<SqlBool>`1`

function describe({ settingsText, catalogueFingerprint }: Rules): string {
  return JSON.stringify({ code: CODE_VERSION, settingsText, catalogueFingerprint } satisfies Applied)
}

/** Whether the worker has queued all that the current rules change. */
export async function followsRules(warehouse: Pick<Warehouse, 'db'>, rules: Rules): Promise<boolean> {
  return (await readState(warehouse, 'applied')).applied === describe(rules)
}

/** Likewise for what the user chose, since the worker may be another version with other prices built in. */
export async function followsChoices(warehouse: Pick<Warehouse, 'db'>, rules: Rules): Promise<boolean> {
  const { applied } = await readState(warehouse, 'applied')
  if (applied === undefined) return false
  const { settingsText, catalogueFingerprint }: Applied = JSON.parse(applied)
  const sameCatalogue = isBundled(rules.catalogueFingerprint)
    ? isBundled(catalogueFingerprint)
    : catalogueFingerprint === rules.catalogueFingerprint
  return sameCatalogue && settingsText === rules.settingsText
}

/** Queues a replay of whatever a change of settings, prices or code affects. */
export async function followRules(warehouse: Warehouse, rules: Rules): Promise<void> {
  const { applied } = await readState(warehouse, 'applied')
  if (applied === describe(rules)) return
  const affected = applied === undefined ? [EVERYTHING] : await affectedSpans(warehouse, JSON.parse(applied), rules)
  if (affected.length > 0) await replayBatches(warehouse, sql`(${sql.join(affected, sql` OR `)})`)
  await writeState(warehouse, 'applied', describe(rules))
}

async function affectedSpans(warehouse: Warehouse, applied: Applied, rules: Rules): Promise<Expression<SqlBool>[]> {
  if (applied.code !== CODE_VERSION) return [EVERYTHING]
  const earlier = new Rules(warehouse, applied.settingsText, applied.catalogueFingerprint)
  const [before, after] = [earlier.settings, rules.settings]
  const sameLayout = before.timezone === after.timezone && isDeepStrictEqual(before.agents, after.agents)
  if (!sameLayout || (await earlier.findCatalogue()) === null) return [EVERYTHING]

  const affected = await repricedModels(warehouse.db, earlier, rules)
  if (!isDeepStrictEqual(before.tools, after.tools)) affected.push(sql`tool != ''`)
  if (!isDeepStrictEqual(before.labels, after.labels)) {
    const keys = sql`[${sql.join([...earlier.reading.labelKeys, ...rules.reading.labelKeys])}]`
    affected.push(sql`hasAny(mapKeys(attributes), ${keys}) OR hasAny(JSONExtract(resource, 'Array(String)'), ${keys})`)
  }
  return affected
}

async function repricedModels(db: Database, earlier: Rules, rules: Rules): Promise<Expression<SqlBool>[]> {
  const [before, after] = await Promise.all([earlier.priceBook(), rules.priceBook()])
  if (before.fingerprint === after.fingerprint) return []
  const spellings = await db
    .selectFrom('span_log')
    .select(['response_model as responseModel', 'request_model as requestModel', 'provider', 'host'])
    .distinct()
    .limit(MAX_LISTED_MODELS)
    .execute()
  if (spellings.length === MAX_LISTED_MODELS) return [EVERYTHING]
  const names = spellings
    .filter((spelling) => before.model(spelling).fingerprint !== after.model(spelling).fingerprint)
    .map(({ responseModel, requestModel }) => sql`(${responseModel}, ${requestModel})`)
  return names.length === 0 ? [] : [sql`(response_model, request_model) IN (${sql.join(names)})`]
}
