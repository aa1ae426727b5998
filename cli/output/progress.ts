import { Presets, SingleBar } from 'cli-progress'
import { printable } from './terminal.ts'

const SECONDS_BETWEEN_LOG_LINES = 5

export interface Progress {
  update(done: number, total: number): void
  stop(): void
}

/** A bar on stderr. Where that is not a terminal, a long job gets a line every few seconds instead. */
export function progress(title: string): Progress {
  const bar = new SingleBar(
    {
      format: `${printable(title)} {bar} {percentage}%`,
      clearOnComplete: true,
      noTTYOutput: true,
      notTTYSchedule: SECONDS_BETWEEN_LOG_LINES * 1000,
    },
    Presets.shades_classic,
  )
  const showFrom = Date.now() + (process.stderr.isTTY ? 0 : SECONDS_BETWEEN_LOG_LINES * 1000)
  return {
    update(done: number, total: number): void {
      if (!bar.isActive && Date.now() >= showFrom) bar.start(total, done)
      bar.setTotal(total)
      bar.update(done)
    },
    stop: (): void => bar.stop(),
  }
}
