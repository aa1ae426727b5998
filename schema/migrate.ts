import { createHash } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import pRetry from 'p-retry'
import { UserError } from '../config/errors.ts'
import { packagePath, VERSION } from '../config/package.ts'
import type { Engine } from './engine/engine.ts'
import { insertRows } from './insert.ts'

interface Script {
  name: string
  text: string
}

/**
 * ClickHouse syncs nothing by default, neither an insert nor the merge that replaces it. It keeps replaced parts
 * for eight minutes instead, which once merges are synced only takes disk and memory.
 */
const SYNCED =
  'fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1, old_parts_lifetime = 10'

const HISTORY_TABLE = `CREATE TABLE IF NOT EXISTS migrations (
  name String, release String, applied_at DateTime64(3, 'UTC') DEFAULT now64(3)
) ENGINE = MergeTree ORDER BY name`

/**
 * Applies the numbered migrations that are missing, then the views if their text has changed.
 * Every statement can be repeated, so a crash halfway is mended by the next start, and processes that
 * start together need no lock: one that trips over another's statement begins again.
 */
export function migrate(engine: Engine): Promise<void> {
  return pRetry(() => applyMissing(engine), {
    retries: engine.shared ? 4 : 0,
    minTimeout: 100,
    randomize: true,
    shouldRetry: (error) => !(error instanceof UserError),
  })
}

export function migrationNames(): string[] {
  return scriptsIn('migrations').map(({ name }) => name)
}

/** Others may keep tables of their own in the same database. */
export function ownTables(): string[] {
  const created = scriptsIn('migrations').flatMap(({ text }) => [
    ...text.matchAll(/^CREATE TABLE IF NOT EXISTS (\w+)/gm),
  ])
  return created.map(([, name]) => name as string)
}

async function applyMissing(engine: Engine): Promise<void> {
  await engine.command(withSyncedWrites(HISTORY_TABLE))
  const history = await engine.query<{ name: string; release: string }>(
    'SELECT name, release FROM migrations ORDER BY applied_at',
  )
  const migrations = scriptsIn('migrations')
  const unknown = history.find(({ name }) => name.endsWith('.sql') && !migrations.some((known) => known.name === name))
  if (unknown) {
    throw new UserError(
      `This warehouse was written by spanledger ${unknown.release} (migration ${unknown.name}), which is newer ` +
        `than this ${VERSION}. Upgrade spanledger to open it.`,
      'conflict',
    )
  }

  const missing = migrations.filter((script) => !history.some(({ name }) => name === script.name))
  for (const script of missing) await apply(engine, script)

  const text = scriptsIn('views')
    .map((script) => script.text)
    .join('\n')
  const views = { name: `views ${createHash('sha256').update(text).digest('hex').slice(0, 16)}`, text }
  // A view's `*` is expanded when it is created, so a migration renews the views too.
  if (missing.length > 0 || history.at(-1)?.name !== views.name) await apply(engine, views)
}

function scriptsIn(folder: string): Script[] {
  return readdirSync(packagePath('schema', folder))
    .filter((name) => name.endsWith('.sql'))
    .sort()
    .map((name) => ({ name, text: readFileSync(packagePath('schema', folder, name), 'utf8') }))
}

async function apply(engine: Engine, script: Script): Promise<void> {
  const statements = script.text.replace(/^\s*--.*$/gm, '').split(/;\s*$/m)
  for (const statement of statements) {
    if (statement.trim()) await engine.command(withSyncedWrites(statement.trim()))
  }
  await insertRows(engine, 'migrations', [{ name: script.name, release: VERSION }])
}

function withSyncedWrites(statement: string): string {
  if (!statement.startsWith('CREATE TABLE')) return statement
  return /^SETTINGS /m.test(statement) ? `${statement}, ${SYNCED}` : `${statement} SETTINGS ${SYNCED}`
}
