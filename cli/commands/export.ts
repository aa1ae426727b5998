import { createWriteStream } from 'node:fs'
import { realpath, rename, rm, stat } from 'node:fs/promises'
import { extname } from 'node:path'
import { pipeline } from 'node:stream/promises'
import type { Command } from 'commander'
import { parseResponse } from 'hono/client'
import type { FormatName } from '../../billing/formats/index.ts'
import { messageOf, UserError } from '../../config/errors.ts'
import { withApi } from '../connect.ts'
import { command, type PeriodOptions, type WhereOptions, whereOption, withPeriod } from '../options.ts'
import { printBlocks } from '../output/print.ts'
import { withStopwatch } from '../output/progress.ts'
import { statementBlocks } from '../output/statement.ts'
import { note, printable } from '../output/terminal.ts'

interface Options extends PeriodOptions, WhereOptions {
  by?: string
  tenant?: string
  currency?: string
  format?: FormatName | 'table'
  out?: string
}

type Body = ReadableStream<Uint8Array>

export const exportCommand = withPeriod(
  command(
    'export',
    'the billing statement, as a file',
    'export --out last-month.xlsx',
    'export --period 2026-09 --by tenant,cost_centre --format table',
    'export --period 2026-09 --tenant acme --out acme.html',
    'export --period 2026-09 --format focus --out focus.csv',
  ),
  'last-month',
)
  .option('--by <dimensions>', "cost_centre, or any of report's (default: tenant,cost_centre,business_path,model)")
  .option('--tenant <name>', "one tenant's own statement, without our cost or markup")
  .addOption(whereOption())
  .option('--currency <code>', "the currency of an open period (default: the settings')")
  .option('--format <format>', "csv, xlsx, focus, json, html or table (default: that of --out's extension, else csv)")
  .option('--out <file>', 'write to this file, whole or not at all')
  .action(async ({ out, format: chosen, ...request }: Options, self: Command) => {
    const format = chosen ?? (await formatOfName(out ?? ''))
    const toStdout = out === undefined || out === '-'
    if (format === 'table') {
      if (!toStdout) throw new UserError('A table is for the terminal. With --out, choose another --format.')
      const preview = await withApi(self, (api) => parseResponse(api.export.preview.$get({ query: request })))
      return printBlocks(statementBlocks(preview))
    }
    if (toStdout && format === 'xlsx' && process.stdout.isTTY) {
      throw new UserError('A workbook cannot be shown in a terminal. Add --out statement.xlsx.')
    }
    await withApi(self, async (api) => {
      const deliver = async (write: (body: Body) => Promise<void>): Promise<string | null> => {
        const { body, headers } = await api.export.$get({ query: { ...request, format } })
        await write(body as Body)
        return headers.get('Spanledger-Notice')
      }
      const notice = toStdout
        ? await deliver(show)
        : await withStopwatch('Exporting', (tally) => deliver((body) => save(tally(body), out)))
      if (!toStdout) note(`Wrote ${out}.`)
      if (notice) note(notice)
    })
  })

async function formatOfName(file: string): Promise<FormatName> {
  const { FORMATS } = await import('../../billing/formats/index.ts')
  const extension = extname(file).slice(1).toLowerCase()
  return Object.hasOwn(FORMATS, extension) ? (extension as FormatName) : 'csv'
}

async function show(body: Body): Promise<void> {
  const text = process.stdout.isTTY ? forTerminal(body) : body
  await pipeline(text, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE')
      throw new UserError(`The export broke off, so the output is incomplete: ${error.message}`)
  })
}

async function* forTerminal(body: Body): AsyncGenerator<string> {
  for await (const text of body.pipeThrough(new TextDecoderStream())) yield text.split('\n').map(printable).join('\n')
}

/** Beside the file first, so that a failure leaves what was there. */
async function save(body: AsyncIterable<Uint8Array>, named: string): Promise<void> {
  const file = await realpath(named).catch(() => named)
  const existing = await stat(file).catch(() => null)
  // A device or a pipe, such as /dev/null, must not be replaced.
  const partial = existing && !existing.isFile() ? file : `${file}.${process.pid}.partial`
  try {
    await pipeline(body, createWriteStream(partial, { flush: partial !== file, mode: existing?.mode }))
    if (partial !== file) await rename(partial, file)
  } catch (error) {
    if (partial !== file) await rm(partial, { force: true }).catch(() => {})
    throw new UserError(`${file} was not written: ${messageOf(error).replaceAll(partial, file)}`)
  }
}
