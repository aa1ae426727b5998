import { createReadStream } from 'node:fs'
import { readdir, stat } from 'node:fs/promises'
import { join, relative, sep } from 'node:path'
import type { Command } from 'commander'
import { parseResponse } from 'hono/client'
import pLimit from 'p-limit'
import { messageOf, UserError } from '../../config/errors.ts'
import { plural } from '../../text/words.ts'
import type { Client } from '../client.ts'
import { withApi } from '../connect.ts'
import { command, type FormatOptions, formatOption } from '../options.ts'
import { print } from '../output/print.ts'
import { progress } from '../output/progress.ts'
import { note } from '../output/terminal.ts'

interface Source {
  name: string
  /** 0 when unknown. */
  bytes: number
  open(): AsyncIterable<Buffer>
}

interface Outcome {
  file: string
  spans: number
  rejected: number
}

/** Small files then share their commits. */
const FILES_AT_ONCE = 4

export const importCommand = command(
  'import <files...>',
  'load files or folders of spans, or - for standard input; formats and gzip are recognised by content',
  'import traces.jsonl',
  'import exports/ --data ./warehouse',
)
  .addOption(formatOption())
  .action(async (paths: string[], { format }: FormatOptions, self: Command) => {
    const sources = (await Promise.all(paths.map(sourcesAt))).flat()
    const files = await withApi(self, (api) => loadAll(api, sources))
    const spans = files.reduce((total, file) => total + file.spans, 0)
    const rejected = files.reduce((total, file) => total + file.rejected, 0)
    print(format, {
      json: { spans, rejected, files },
      csv: () => ({ columns: ['file', 'spans', 'rejected'], records: files }),
      table: () => [`Loaded ${plural(spans, 'span')} from ${plural(files.length, 'file')}.`],
    })
    if (rejected > 0) {
      throw new UserError(
        `${plural(rejected, 'record')} could not be loaded. Mend them and import again: nothing is counted twice.`,
      )
    }
  })

async function sourcesAt(path: string): Promise<Source[]> {
  if (path === '-') return [{ name: 'standard input', bytes: 0, open: () => process.stdin }]
  const found = await stat(path).catch((error: unknown) => {
    throw new UserError(`Cannot read ${path}: ${messageOf(error)}`)
  })
  if (!found.isDirectory()) {
    return [{ name: path, bytes: found.size, open: () => createReadStream(path, { highWaterMark: 1 << 20 }) }]
  }
  const names = (await readdir(path, { recursive: true, withFileTypes: true }))
    .filter((entry) => !entry.isDirectory())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter(
      (name) =>
        !relative(path, name)
          .split(sep)
          .some((segment) => segment.startsWith('.')),
    )
    .sort()
  if (names.length === 0) throw new UserError(`There are no files in ${path}.`)
  return (await Promise.all(names.map(sourcesAt))).flat()
}

async function loadAll(api: Client, sources: readonly Source[]): Promise<Outcome[]> {
  const bar = progress('Importing')
  const total = sources.reduce((bytes, source) => bytes + source.bytes, 0)
  let sent = 0
  const onRead = (bytes: number): void => {
    sent += bytes
    bar.update(sent, Math.max(sent, total))
  }
  try {
    const outcomes = await pLimit(FILES_AT_ONCE).map(sources, (source) => load(api, source, onRead))
    // Not through the status, which a key for ingest may not read.
    await api.import.$post({ query: { wait: 'true' } })
    return outcomes
  } finally {
    bar.stop()
  }
}

async function load(api: Client, source: Source, onRead: (bytes: number) => void): Promise<Outcome> {
  let unreadable = 0
  async function* body(): AsyncIterable<Buffer> {
    try {
      for await (const chunk of source.open()) {
        onRead(chunk.length)
        yield chunk
      }
    } catch (error) {
      unreadable = 1
      note(`${source.name}: ${messageOf(error)}`)
    }
  }
  const { spans, rejected, problems } = await parseResponse(api.import.$post({ query: {} }, { init: { body: body() } }))
  for (const { line, cause } of problems) note(`${source.name}${line > 0 ? `:${line}` : ''}: ${cause}`)
  if (rejected > problems.length) note(`${source.name}: and ${plural(rejected - problems.length, 'more bad record')}`)
  return { file: source.name, spans, rejected: rejected + unreadable }
}
