import { unwatchFile, watchFile } from 'node:fs'
import { type Command, Option } from 'commander'
import type { Ledger } from '../../api/ledger.ts'
import { messageOf, UserError } from '../../config/errors.ts'
import { command, parsePort, settingsFileOf, targetOf } from '../options.ts'
import { note } from '../output/terminal.ts'
import { type AddressOptions, openToServe, serveUntilStopped, withAddress } from '../serving.ts'

interface Options extends AddressOptions {
  role: 'all' | 'receiver'
  grpcPort?: number
}

const USUAL_GRPC_PORT = 4317

export const serveCommand = withAddress(
  command(
    'serve',
    'receive spans, and serve the API and the UI',
    'serve',
    'serve --config spanledger.yaml --port 8080',
    'serve --host 0.0.0.0 --grpc-port 4317',
  ),
)
  .option('--grpc-port <port>', `the port for OTLP over gRPC (default: ${USUAL_GRPC_PORT}, if it is free)`, parsePort)
  .addOption(new Option('--role <role>', 'a receiver runs no worker').choices(['all', 'receiver']).default('all'))
  .action(async (options: Options, self: Command) => {
    const location = targetOf(self)
    if ('url' in location) throw new UserError('serve takes --data or --clickhouse, not --url.')
    const ledgerOptions = { location, role: options.role, settings: settingsFileOf(self) }
    const ledger = await openToServe(ledgerOptions)
    const watched = ledgerOptions.settings?.fileName
    if (watched) watchFile(watched, { interval: 1000 }, () => reload(ledger, self))
    const { port, grpcPort } = options
    const grpc = { port: grpcPort ?? (port === 0 ? 0 : USUAL_GRPC_PORT), asked: grpcPort !== undefined }
    try {
      await serveUntilStopped(ledger, ledgerOptions, { ...options, grpc }, (url, grpcUrl) => {
        const overGrpc = grpcUrl ? `, or over gRPC to ${grpcUrl}` : ''
        note(`spanledger is at ${url}\nSend OTLP spans to ${url}/v1/traces${overGrpc}`)
      })
    } finally {
      if (watched) unwatchFile(watched)
      await ledger.close()
    }
  })

async function reload(ledger: Ledger, from: Command): Promise<void> {
  const { log } = await import('../../config/log.ts')
  try {
    const file = settingsFileOf(from)
    // An editor empties the file for a moment as it saves.
    if (!file?.text) return
    const { changeSettings } = await import('../../api/ledger.ts')
    // Whoever started the server need not be who saved the file.
    await changeSettings(ledger, { ...file, by: `an edit of ${file.fileName}` })
    log.info('settings reloaded')
  } catch (error) {
    log.error(`the earlier settings stay in force: ${messageOf(error)}`)
  }
}
