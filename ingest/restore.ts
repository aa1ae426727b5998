import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { UserError } from '../config/errors.ts'
import { type Manifest, readEntry, unpack } from '../schema/backup/archive.ts'
import { type StoredTable, storedTables } from '../schema/backup/stored-tables.ts'
import { takeLease } from '../schema/lease.ts'
import { migrationNames } from '../schema/migrate.ts'
import { MARKS, type Mark, raiseMark, readMark, writeState } from '../schema/state.ts'
import type { Warehouse } from '../schema/warehouse.ts'
import { newTicket, writeTickets } from './log/queue.ts'
import type { Pipeline } from './pipeline.ts'
import { fenced } from './worker/fence.ts'

/** A new warehouse may have rows here already. They stay, and the backup's join them. */
const MERGED_TABLES = ['access_keys', 'alerts']

export interface CheckedBackup {
  manifest: Manifest
  /** Call it once. It also removes the unpacked files. */
  load(onProgress: (done: number, total: number) => void): Promise<void>
}

const running = new WeakSet<Warehouse>()

/** What an interrupted restore left behind does not count. */
export async function refuseUnlessEmpty(warehouse: Warehouse, { rulebook }: Pipeline): Promise<void> {
  if (running.has(warehouse)) throw new UserError('Another restore is running.', 'conflict')
  await rulebook.refresh()
  if (!rulebook.restoring) await refuseRows(warehouse)
}

/** Reads a whole backup and checks it, before anything is written. */
export async function checkBackup(
  warehouse: Warehouse,
  pipeline: Pipeline,
  bytes: AsyncIterable<Uint8Array>,
): Promise<CheckedBackup> {
  await refuseUnlessEmpty(warehouse, pipeline)
  const folder = await mkdtemp(join(tmpdir(), 'spanledger-restore-'))
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 })
  try {
    const manifest = await unpack(bytes, folder)
    const tables = await storedTables(warehouse.engine)
    // Under the same migrations, an unknown column is one that somebody added by hand. The insert leaves it out.
    const isSameSchema = manifest.migrations.length === migrationNames().length
    for (const { name, columns } of manifest.tables) {
      const known = tables.find((table) => table.name === name)?.columns.map((column) => column.name)
      if (known && (isSameSchema || columns.every((column) => known.includes(column)))) continue
      throw new UserError(`The backup's table ${name} does not fit this version. Use spanledger ${manifest.release}.`)
    }
    const load: CheckedBackup['load'] = async (onProgress) => {
      try {
        await refuseUnlessEmpty(warehouse, pipeline)
        running.add(warehouse)
        await restore(warehouse, pipeline, { manifest, folder, onProgress }).finally(() => running.delete(warehouse))
      } finally {
        await remove()
      }
    }
    return { manifest, load }
  } catch (error) {
    await remove()
    throw error
  }
}

interface Source {
  manifest: Manifest
  folder: string
  onProgress(done: number, total: number): void
}

async function restore(open: Warehouse, { rulebook, receiver, gate, worker }: Pipeline, source: Source): Promise<void> {
  const markRestoring = async (restoring: boolean): Promise<void> => {
    await writeState(open, 'restoring', restoring ? 'yes' : '')
    await rulebook.refresh()
  }
  // While the mark stands nothing is accepted or settled, so a second attempt may wipe what the first one loaded.
  if (!rulebook.restoring) {
    await markRestoring(true)
    await receiver.drain()
    await refuseRows(open).catch((error: unknown) => markRestoring(false).then(() => Promise.reject(error)))
  }
  // A worker in another process must forget what it knew of the empty warehouse.
  const lease = await takeLease(open.engine, 'worker', { seize: true, above: await readMark(open, 'epoch') })
  if (lease === null) throw new UserError('A worker started at the same moment. Run the restore again.', 'conflict')
  try {
    const warehouse = fenced(open, lease)
    for (const { name } of await tablesWithRows(open)) await warehouse.engine.command(`TRUNCATE TABLE ${name}`)
    await loadTables(warehouse, source, () => gate.diskShortage)
    await loadState(warehouse, source.manifest)
    await markRestoring(false)
  } finally {
    await lease.release()
  }
  worker?.wake(true)
}

async function loadTables({ engine }: Warehouse, source: Source, diskShortage: () => string | null): Promise<void> {
  // Reports find their days through the pointers, so until those are in they show nothing rather than a part.
  const pieces = source.manifest.tables
    .toSorted((a, b) => Number(a.name === 'day_pointers') - Number(b.name === 'day_pointers'))
    .flatMap((table) => table.pieces.map((piece) => ({ ...piece, table: table.name })))
  for (const [index, { table, name, rows }] of pieces.entries()) {
    const shortage = diskShortage()
    if (shortage !== null) throw new UserError(`${shortage} Then run the restore again.`, 'unavailable')
    await engine.insertBlock(table, { rows, bytes: await readEntry(source.folder, name) })
    source.onProgress(index + 1, pieces.length)
  }
}

async function loadState(warehouse: Warehouse, { state, unsettled }: Manifest): Promise<void> {
  // What the backup never set must not keep this warehouse's value.
  for (const [name, value] of Object.entries({ settings: '', catalogue: '', ...state })) {
    if (MARKS.includes(name as Mark)) await raiseMark(warehouse, name as Mark, Number(value))
    else await writeState(warehouse, name, value)
  }
  const tickets = unsettled.map(({ batch, spans }) => newTicket(batch, spans, 1))
  await writeTickets(warehouse, tickets, false)
}

async function refuseRows(warehouse: Warehouse): Promise<void> {
  if ((await tablesWithRows(warehouse)).length === 0) return
  throw new UserError(
    'This warehouse already holds data, and a restore does not overwrite or merge. Restore into a new data ' +
      'directory (--data) or a new database.',
    'conflict',
  )
}

async function tablesWithRows({ engine }: Warehouse): Promise<StoredTable[]> {
  const filled: StoredTable[] = []
  for (const table of await storedTables(engine)) {
    if (MERGED_TABLES.includes(table.name)) continue
    if ((await engine.query(`SELECT 1 FROM ${table.name} LIMIT 1`)).length > 0) filled.push(table)
  }
  return filled
}
