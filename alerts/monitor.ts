import { hostname } from 'node:os'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Settings } from '../config/settings.ts'
import type { Warehouse } from '../schema/warehouse.ts'
import { Watch } from './live/watch.ts'

interface MonitorOptions {
  warehouse: Warehouse
  /** Where this process serves the UI. */
  url: string
  settings(): Settings
  /** Whether this process's worker is the one that settles. */
  isActive(): boolean
  /** Whether it gets no pause between its rounds. */
  isBusy(): boolean
}

const TURN_MS = 1_000
/** Looking more often would take the cores that a busy worker needs to keep up. */
const BUSY_TURN_MS = 10_000

/** Returns the function that stops it. */
export function startMonitor(options: MonitorOptions): () => Promise<void> {
  const stopped = new AbortController()
  const running = run(options, stopped.signal)
  return () => {
    stopped.abort()
    return running
  }
}

async function run(options: MonitorOptions, signal: AbortSignal): Promise<void> {
  const { warehouse, url, settings, isActive, isBusy } = options
  // "Every address" is no place to link to.
  const servedUrl = url.replace(/\/\/(0\.0\.0\.0|\[::\]):/, `//${hostname()}:`)
  let watch: Watch | undefined
  let lastTurn = performance.now()
  while (await sleep(TURN_MS, true, { signal }).catch(() => false)) {
    if (!isActive() || watch?.settings !== settings()) {
      await watch?.close()
      watch = isActive() ? new Watch(warehouse, settings(), servedUrl) : undefined
    }
    if (isBusy() && performance.now() - lastTurn < BUSY_TURN_MS) continue
    await watch?.turn()
    lastTurn = performance.now()
  }
  await watch?.close()
}
