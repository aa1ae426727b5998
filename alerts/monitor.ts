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
  /** Whether many spans are waiting for it. */
  isBehind(): boolean
}

const TURN_MS = 1_000
/** While the worker is behind, spans are late anyway, and looking at them more often would make them later. */
const TURN_BEHIND_MS = 10_000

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
  const { warehouse, url, settings, isActive, isBehind } = options
  // "Every address" is no place to link to.
  const servedUrl = url.replace(/\/\/(0\.0\.0\.0|\[::\]):/, `//${hostname()}:`)
  let watch: Watch | undefined
  let lastTurn = performance.now()
  while (await sleep(TURN_MS, true, { signal }).catch(() => false)) {
    if (!isActive() || watch?.settings !== settings()) {
      await watch?.close()
      watch = isActive() ? new Watch(warehouse, settings(), servedUrl) : undefined
    }
    if (isBehind() && performance.now() - lastTurn < TURN_BEHIND_MS) continue
    await watch?.turn()
    lastTurn = performance.now()
  }
  await watch?.close()
}
