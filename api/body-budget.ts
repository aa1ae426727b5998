import { UserError } from '../config/errors.ts'
import { MAX_REQUEST_BYTES } from '../ingest/formats/limits.ts'

/** The bodies that are held at once, so that any number of senders cannot exhaust memory. */
const MAX_HELD_BYTES = 2 * MAX_REQUEST_BYTES
/** A body that has been arriving for longer loses its share as soon as another needs it. */
const SLOW_MS = 2_000
/** Exporters give up sooner: the SDKs after 10 seconds, the Collector after 30. */
const MAX_ARRIVAL_MS = 60_000

let heldBytes = 0
/** Oldest first. */
const arriving = new Set<Share>()

export function tooSlow(): UserError {
  return new UserError('The body arrived too slowly. Send it again, or send smaller batches.', 'unavailable')
}

/** One request's part of the budget. */
export class Share {
  readonly #startedAt = performance.now()
  #bytes = 0
  #giveUp: (() => void) | undefined

  /** Sets how many bytes the request holds. */
  hold(bytes: number): void {
    heldBytes += bytes - this.#bytes
    this.#bytes = bytes
    for (const other of arriving) {
      if (heldBytes <= MAX_HELD_BYTES || performance.now() - other.#startedAt < SLOW_MS) break
      if (other !== this) other.#giveUp?.()
    }
    if (heldBytes > MAX_HELD_BYTES) {
      throw new UserError('Spans are arriving faster than they can be stored.', 'unavailable')
    }
  }

  release(): void {
    heldBytes -= this.#bytes
    this.#bytes = 0
  }

  /** Waits for a body that is being read into this share, unless it takes too long. */
  async arrival<Body>(reading: Promise<Body>): Promise<Body> {
    let deadline: NodeJS.Timeout | undefined
    try {
      return await new Promise((resolve, reject) => {
        this.#giveUp = (): void => {
          this.release()
          reject(tooSlow())
        }
        deadline = setTimeout(this.#giveUp, MAX_ARRIVAL_MS)
        arriving.add(this)
        reading.then(resolve, reject)
      })
    } finally {
      clearTimeout(deadline)
      arriving.delete(this)
    }
  }
}
