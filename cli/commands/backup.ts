import { createWriteStream } from 'node:fs'
import { open, rename, rm, stat } from 'node:fs/promises'
import { dirname } from 'node:path'
import { pipeline } from 'node:stream/promises'
import type { Command } from 'commander'
import { messageOf, UserError } from '../../config/errors.ts'
import { displayCount } from '../../text/words.ts'
import { withApi } from '../connect.ts'
import { command, type FormatOptions, formatOption } from '../options.ts'
import { print } from '../output/print.ts'
import { withStopwatch } from '../output/progress.ts'

export const backupCommand = command(
  'backup <file>',
  'write the whole warehouse to one file, also while it is being served',
  'backup ledger.tar',
  'backup ledger.tar --url https://spanledger.example.com',
)
  .addOption(formatOption())
  .action(async (file: string, { format }: FormatOptions, self: Command) => {
    const existing = await stat(file).catch(() => null)
    if (file === '-' || existing?.isFile() === false) throw new UserError(`${file} is not a file. Name one to write.`)
    const partial = `${file}.${process.pid}.partial`
    try {
      await withApi(self, (api) =>
        withStopwatch('Backing up', async (tally) => {
          const { body } = await api.backup.$post()
          await pipeline(tally(body as ReadableStream), createWriteStream(partial, { mode: 0o600, flush: true }))
        }),
      )
      await refuseCutShort(partial)
      await rename(partial, file)
    } catch (error) {
      await rm(partial, { force: true })
      throw error instanceof UserError ? error : new UserError(`No backup was written to ${file}: ${messageOf(error)}`)
    }
    // The new name is not on disk until its folder is.
    const folder = await open(dirname(file))
    await folder.sync().finally(() => folder.close())

    const written = { file, bytes: (await stat(file)).size }
    print(format, {
      json: written,
      csv: () => ({ columns: ['file', 'bytes'], records: [written] }),
      table: () => [`Wrote ${displayCount(written.bytes)} bytes to ${file}.`],
    })
  })

/** A server that fails halfway has already answered 200. */
async function refuseCutShort(file: string): Promise<void> {
  const [{ list }, { MANIFEST }] = await Promise.all([import('tar'), import('../../schema/backup/archive.ts')])
  let last = ''
  await list({
    file,
    strict: true,
    onReadEntry({ path }) {
      last = path
    },
  })
  if (last !== MANIFEST) throw new Error("it broke off before its end. The server's log says why.")
}
