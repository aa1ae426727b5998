import { setTimeout as sleep } from 'node:timers/promises'
import type { Command } from 'commander'
import { parseResponse } from 'hono/client'
import type { Ledger, LedgerOptions } from '../api/ledger.ts'
import { UserError } from '../config/errors.ts'
import { type Client, createClient } from './client.ts'
import { findHolder, type Holder } from './holder.ts'
import { settingsFileOf, targetOf } from './options.ts'
import { progress, withStopwatch } from './output/progress.ts'
import { note } from './output/terminal.ts'

const BUSY_PATIENCE_MS = 120_000
const POLL_MS = 200

/** Runs a command against the API: a remote one, that of the server which holds the directory, or one in process. */
export async function withApi<Result>(from: Command, use: (api: Client) => Promise<Result>): Promise<Result> {
  const target = targetOf(from)
  if ('url' in target) {
    if (!/^https?:\/\/[^@]+$/.test(target.url) || !URL.canParse(target.url)) {
      throw new UserError('--url must look like http://127.0.0.1:4318. A key goes in SPANLEDGER_KEY.')
    }
    if (from.getOptionValueSourceWithGlobals('config') === 'cli') {
      throw new UserError(
        'A server reached with --url has its own settings. Give --config to its serve command instead.',
      )
    }
    const key = process.env.SPANLEDGER_KEY?.trim()
    // fetch would refuse it too, and quote it.
    if (key && !/^[!-~]+$/.test(key)) throw new UserError('SPANLEDGER_KEY must hold one key, and nothing else.')
    return use(createClient(target.url, key))
  }

  const settings = settingsFileOf(from)
  const opened = await openOrFindHolder({ location: target, settings })
  if ('url' in opened) {
    const api = createClient(opened.url, opened.key)
    if (settings) {
      await api.settings.$put({ json: { text: settings.text, name: settings.fileName, by: settings.by } })
      await awaitReplay(api)
    }
    return use(api)
  }
  try {
    const { createApp } = await import('../api/app.ts')
    const api = createClient('http://localhost', undefined, createApp(opened).fetch)
    // On a shared warehouse, new spans may never stop arriving.
    const left = opened.warehouse.engine.shared ? 'replay_spans' : 'pending_spans'
    if ((await opened.pipeline.backlog()).spans > 0) await awaitReplay(api, left)
    return await use(api)
  } finally {
    await withStopwatch('Rolling up', () => opened.close(true))
  }
}

/** Waits its turn while another command has the data directory. */
export async function openOrFindHolder(options: LedgerOptions): Promise<Ledger | Holder> {
  const { location } = options
  const deadline = Date.now() + BUSY_PATIENCE_MS
  for (let attempt = 0; ; attempt++) {
    const holder = 'dataDirectory' in location ? await findHolder(location.dataDirectory) : null
    if (holder !== null) return holder
    try {
      return await (await import('../api/ledger.ts')).openLedger(options)
    } catch (error) {
      if (!(error instanceof UserError && error.fault === 'busy') || Date.now() > deadline) throw error
      if (attempt === 10) note('Waiting for another spanledger command to finish with the data directory…')
      await sleep(POLL_MS)
    }
  }
}

/** Shows the progress of settling, until the status has nothing `left`. */
export async function awaitReplay(api: Client, left: 'replay_spans' | 'pending_spans' = 'replay_spans'): Promise<void> {
  const bar = progress('Settling')
  let total = 0
  try {
    for (let pauseMs = 10; ; pauseMs = Math.min(2 * pauseMs, POLL_MS)) {
      const status = await parseResponse(api.status.$get({ query: {} }))
      if (status[left] === 0) return
      if (status.worker_failure)
        return note(`Some spans cannot be settled, and are missing here: ${status.worker_failure}`)
      total = Math.max(total, status[left])
      bar.update(total - status[left], total)
      await sleep(pauseMs)
    }
  } finally {
    bar.stop()
  }
}
