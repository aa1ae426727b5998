import { createReadStream } from 'node:fs'
import { stat } from 'node:fs/promises'
import { createInterface } from 'node:readline'
import { Readable } from 'node:stream'
import type { Command } from 'commander'
import type { RestoreNews } from '../../api/routes/backups.ts'
import { messageOf, UserError } from '../../config/errors.ts'
import type { Client } from '../client.ts'
import { withApi } from '../connect.ts'
import { command, type FormatOptions, formatOption } from '../options.ts'
import { print } from '../output/print.ts'
import { progress } from '../output/progress.ts'

export const restoreCommand = command(
  'restore <file>',
  'load a backup into an empty warehouse',
  'restore ledger.tar --data ./restored',
)
  .addOption(formatOption())
  .action(async (file: string, { format }: FormatOptions, self: Command) => {
    const found = await stat(file).catch((error: unknown) => {
      throw new UserError(`Cannot read ${file}: ${messageOf(error)}`)
    })
    if (found.isDirectory()) throw new UserError(`${file} is a folder. Name the file that spanledger backup wrote.`)
    const restored = { file, restored_from: await withApi(self, (api) => upload(api, file)) }
    print(format, {
      json: restored,
      csv: () => ({ columns: ['file', 'restored_from'], records: [restored] }),
      table: () => [`Restored the backup of ${restored.restored_from}.`],
    })
  })

/** Returns when the backup was made. */
async function upload(api: Client, file: string): Promise<string> {
  // A refusal should not have to wait for the upload.
  await api.restore.$get()
  const { body } = await api.restore.$post({}, { init: { body: createReadStream(file, { highWaterMark: 1 << 20 }) } })
  const bar = progress('Restoring')
  try {
    for await (const line of createInterface(Readable.from(body as ReadableStream))) {
      if (line === '') continue
      const news: RestoreNews = JSON.parse(line)
      if ('restored_from' in news) return news.restored_from
      if ('error' in news) throw new UserError(news.error)
      bar.update(news.done, news.total)
    }
    throw new UserError('The server stopped answering during the restore. spanledger status says whether it ended.')
  } finally {
    bar.stop()
  }
}
