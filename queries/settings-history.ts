import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { settingsAsTyped } from '../config/parse.ts'
import { redact } from '../config/redact.ts'
import { isoTime } from '../schema/calendar.ts'
import type { Database } from '../schema/kysely.ts'
import { writeState } from '../schema/state.ts'
import type { Warehouse } from '../schema/warehouse.ts'

/** In `state` beside the settings, so that both go into a backup and neither is open to `sql`. */
const PREFIX = 'settings change '

/** Values are JSON, or `null` where the setting is absent. Of a list, only the entries that differ. */
export interface SettingChange {
  setting: string
  before: string | null
  after: string | null
}

export interface Author {
  by: string
  file: string
}

export type SettingsEvent = SettingChange & Author & { at: string }

/** Each setting that the text gives, without secrets. */
export function settingsIn(text: string): { setting: string; value: string }[] {
  return [...flattened(text)].map(([setting, value]) => ({ setting, value: shown(setting, value) as string }))
}

export async function recordChanges(
  warehouse: Warehouse,
  before: string,
  after: string,
  author: Author,
): Promise<void> {
  const at = isoTime(Date.now())
  const events: SettingsEvent[] = changesBetween(before, after).map((change) => ({ at, ...author, ...change }))
  if (events.length > 0) await writeState(warehouse, `${PREFIX}${Date.now()} ${randomUUID()}`, JSON.stringify(events))
}

/** The latest first. */
export async function readChanges(db: Database): Promise<SettingsEvent[]> {
  const rows = await db
    .selectFrom('state')
    .select(['name', 'value'])
    .distinct()
    .where('name', 'like', `${PREFIX}%`)
    .orderBy('name', 'desc')
    .execute()
  return rows.flatMap(({ value }) => JSON.parse(value) as SettingsEvent[])
}

function changesBetween(beforeText: string, afterText: string): SettingChange[] {
  const [old, current] = [flattened(beforeText), flattened(afterText)]
  return [...new Set([...current.keys(), ...old.keys()])].flatMap((setting) => {
    const values = [old.get(setting), current.get(setting)] as const
    if (isDeepStrictEqual(...values)) return []
    const [before, after] = withoutCommonEntries(...values)
    return { setting, before: shown(setting, before), after: shown(setting, after) }
  })
}

function withoutCommonEntries(before: unknown, after: unknown): [unknown, unknown] {
  if (!Array.isArray(before) || !Array.isArray(after)) return [before, after]
  const only = (own: unknown[], other: unknown[]): unknown[] | undefined => {
    const common = new Set(other.map((entry) => JSON.stringify(entry)))
    const rest = own.filter((entry) => !common.has(JSON.stringify(entry)))
    return rest.length > 0 ? rest : undefined
  }
  const [removed, added] = [only(before, after), only(after, before)]
  // Order can matter, so a list that was only rearranged is shown whole.
  return removed || added ? [removed, added] : [before, after]
}

/** By dotted name, down to scalars and lists. */
function flattened(text: string): Map<string, unknown> {
  const leaves = (value: unknown, path: string[]): [string, unknown][] =>
    typeof value === 'object' && value !== null && !Array.isArray(value)
      ? Object.entries(value).flatMap(([key, inner]) => leaves(inner, [...path, key]))
      : [[path.join('.'), value]]
  return new Map(leaves(settingsAsTyped(text), []))
}

function shown(setting: string, value: unknown): string | null {
  if (value === undefined) return null
  // A webhook's URL is its password.
  const hide = (key: string, inner: unknown): unknown => (key === 'url' ? '(hidden)' : inner)
  return redact(JSON.stringify(value, setting === 'alerts.webhooks' ? hide : undefined))
}
