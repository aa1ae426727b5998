import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import type { Command } from 'commander'
import type { Ledger } from '../../api/ledger.ts'
import { UserError } from '../../config/errors.ts'
import { findHolder } from '../holder.ts'
import { command } from '../options.ts'
import { note } from '../output/terminal.ts'
import { type AddressOptions, openToServe, serveUntilStopped, withAddress } from '../serving.ts'

export const demoCommand = withAddress(
  command('demo', 'serve twelve weeks of sample data, kept apart from your own', 'demo', 'demo --port 8080'),
).action(async (options: AddressOptions, self: Command) => {
  const dataDirectory = join(self.optsWithGlobals<{ data: string }>().data, 'spanledger-demo')
  const holder = await findHolder(dataDirectory)
  if (holder !== null) throw new UserError(`The demo is already running at ${holder.url}.`)
  // The data is made anew each time, so that it ends today.
  await rm(dataDirectory, { recursive: true, force: true })

  const { demoSettings } = await import('../../demo/settings.ts')
  const ledgerOptions = {
    location: { dataDirectory },
    settings: { text: demoSettings(Date.now()), fileName: 'the demo settings' },
  }
  const ledger = await openToServe(ledgerOptions)
  try {
    note('Generating twelve weeks of sample data…')
    await load(ledger)
    await serveUntilStopped(ledger, ledgerOptions, options, (url) => {
      note(`The demo is at ${url}\nFrom another terminal, try: spanledger explain --url ${url}`)
    })
  } finally {
    await ledger.close()
  }
})

async function load({ pipeline }: Ledger): Promise<void> {
  const [{ demoRequests }, { importFile }] = await Promise.all([
    import('../../demo/company.ts'),
    import('../../ingest/import.ts'),
  ])
  await importFile(pipeline.receiver, Readable.from(demoRequests(Date.now())))
  await pipeline.settled()
}
