import { type Options, Presets, SingleBar } from 'cli-progress'
import { displayCount } from '../../text/words.ts'
import { printable } from './terminal.ts'

const MS_BETWEEN_LOG_LINES = 5_000
const MS_UNNOTICED = 1_000

export interface Progress {
  update(done: number, total: number): void
  stop(): void
}

/** Passes bytes on, and counts them. */
export type Tally = (chunks: AsyncIterable<Uint8Array>) => AsyncIterable<Uint8Array>

export function progress(title: string): Progress {
  const bar = statusLine(`${printable(title)} {bar} {percentage}%`)
  const showFrom = Date.now() + (process.stderr.isTTY ? 0 : MS_BETWEEN_LOG_LINES)
  return {
    update(done: number, total: number): void {
      if (!bar.isActive && Date.now() >= showFrom) bar.start(total, done)
      bar.setTotal(total)
      bar.update(done)
    },
    stop: (): void => bar.stop(),
  }
}

/** For a job whose size is not known beforehand: shows how long it has run, and how much it has written. */
export async function withStopwatch<Result>(title: string, job: (tally: Tally) => Promise<Result>): Promise<Result> {
  const began = Date.now()
  let bytes = 0
  const line = statusLine(() => {
    const written = bytes < 1e6 ? '' : `, ${displayCount(Math.floor(bytes / 1e6))} MB`
    return `${title}: ${Math.floor((Date.now() - began) / 1000)} s${written}`
  })
  const showing = setTimeout(() => line.start(1, 0), process.stderr.isTTY ? MS_UNNOTICED : MS_BETWEEN_LOG_LINES)
  try {
    return await job(async function* (chunks) {
      for await (const chunk of chunks) {
        bytes += chunk.length
        yield chunk
      }
    })
  } finally {
    clearTimeout(showing)
    line.stop()
  }
}

/** On stderr. Where that is not a terminal, a long job gets a line every few seconds instead. */
function statusLine(format: NonNullable<Options['format']>): SingleBar {
  return new SingleBar(
    { format, clearOnComplete: true, noTTYOutput: true, notTTYSchedule: MS_BETWEEN_LOG_LINES },
    Presets.shades_classic,
  )
}
