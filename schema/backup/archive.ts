import { createHash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { promisify } from 'node:util'
import { gunzip, gzip } from 'node:zlib'
import { Header, Unpack } from 'tar'
import { z } from 'zod'
import { messageOf, UserError } from '../../config/errors.ts'
import { VERSION } from '../../config/package.ts'
import { migrationNames } from '../migrate.ts'

// A backup is a tar file of gzipped pieces in ClickHouse's Native format.
// Its manifest comes last, so a file that has one is whole.

export const MANIFEST = 'manifest.json.gz'
export const FORMAT = 1

const BLOCK = 512
const PIECE_NAME = /^\w+\.\d+\.native\.gz$/
/** A piece ends only between blocks, and a block of very long rows is far over the usual size. */
const MAX_PIECE_BYTES = 2 ** 30

const origin = z.object({ format: z.int(), release: z.string(), migrations: z.array(z.string()) })
const piece = z.object({ name: z.string().regex(PIECE_NAME), rows: z.int().min(1), sha256: z.string() })
const manifestSchema = origin.extend({
  created_at: z.string(),
  state: z.record(z.string(), z.string()),
  /** The batches whose settling the tables may show only in part. */
  unsettled: z.array(z.object({ batch: z.int().min(0), spans: z.int().min(0) })),
  tables: z.array(z.object({ name: z.string(), columns: z.array(z.string()), pieces: z.array(piece) })),
})

export type Manifest = z.infer<typeof manifestSchema>
export type Piece = z.infer<typeof piece>

export const END_OF_ARCHIVE = Buffer.alloc(2 * BLOCK)

export async function packEntry(name: string, content: Buffer): Promise<{ sha256: string; bytes: Buffer }> {
  if (content.length > MAX_PIECE_BYTES) throw new Error(`${name} is too large to be restored`)
  const body = await promisify(gzip)(content, { level: 2, chunkSize: 2 ** 20 })
  const header = Buffer.alloc(BLOCK)
  new Header({ path: name, size: body.length, type: 'File', mode: 0o600, mtime: new Date() }).encode(header)
  const padding = Buffer.alloc((BLOCK - (body.length % BLOCK)) % BLOCK)
  return { sha256: sha256Of(body), bytes: Buffer.concat([header, body, padding]) }
}

/** Unpacks a backup into an empty folder, and checks all of it. */
export async function unpack(bytes: AsyncIterable<Uint8Array>, folder: string): Promise<Manifest> {
  const filter = (path: string, entry: { size: number; type?: string }): boolean =>
    entry.type === 'File' && entry.size <= MAX_PIECE_BYTES && (path === MANIFEST || PIECE_NAME.test(path))
  try {
    await pipeline(asBuffers(bytes), new Unpack({ cwd: folder, strict: true, preserveOwner: false, filter }))
    const content = JSON.parse((await readEntry(folder, MANIFEST)).toString())
    refuseNewer(origin.parse(content))
    const manifest = manifestSchema.parse(content)
    for (const { name, sha256 } of manifest.tables.flatMap(({ pieces }) => pieces)) {
      if (sha256Of(await readFile(join(folder, name))) !== sha256) throw new Error(`${name} fails its checksum`)
    }
    return manifest
  } catch (error) {
    if (error instanceof UserError) throw error
    const { code } = error as NodeJS.ErrnoException
    if (code === 'ENOSPC')
      throw new UserError(`No room to unpack the backup in ${folder}. Set TMPDIR to a larger disk.`)
    const cause = code === 'ENOENT' ? 'a part of it is missing' : messageOf(error).slice(0, 100)
    throw new UserError(`This file is damaged, or is not a spanledger backup (${cause}). Nothing was restored.`)
  }
}

export async function readEntry(folder: string, name: string): Promise<Buffer> {
  return promisify(gunzip)(await readFile(join(folder, name)), { maxOutputLength: MAX_PIECE_BYTES, chunkSize: 2 ** 20 })
}

/** tar misreads a plain Uint8Array. */
async function* asBuffers(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Buffer> {
  for await (const chunk of chunks) yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length)
}

function refuseNewer({ format, release, migrations }: z.infer<typeof origin>): void {
  const known = migrationNames()
  if (format <= FORMAT && migrations.every((name) => known.includes(name))) return
  throw new UserError(
    `This backup was written by spanledger ${release}, which is newer than this ${VERSION}. Upgrade spanledger to restore it.`,
    'conflict',
  )
}

function sha256Of(bytes: Buffer): string {
  return createHash('sha256').update(bytes).digest('hex')
}
