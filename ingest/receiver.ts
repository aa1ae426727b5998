import { setImmediate, setTimeout as sleep } from 'node:timers/promises'
import { UserError } from '../config/errors.ts'
import { dayOf } from '../schema/calendar.ts'
import { BlockBuilder, wide } from '../schema/native/block.ts'
import type { Warehouse } from '../schema/warehouse.ts'
import { displayCount } from '../text/words.ts'
import { readSpan } from './dialects/read-span.ts'
import type { Decoded, Problem } from './formats/raw-span.ts'
import type { Gate } from './gate.ts'
import { Batch } from './log/batch.ts'
import { newTicket, writeTickets } from './log/queue.ts'
import { SPAN_FIELDS } from './log/span-row.ts'
import type { Rulebook } from './rules.ts'
import type { Span } from './span.ts'
import { MAX_TRACE_SPANS, TraceQuota } from './trace-quota.ts'
import type { Worker } from './worker/worker.ts'

export interface Receipt {
  accepted: number
  problems: Problem[]
  /** Resolves once the accepted spans are synced to disk. */
  committed: Promise<void>
}

const MAX_UNCOMMITTED_SPANS = 20_000

/** Validates spans and appends them to the log. While one insert runs, the next gathers all that arrives. */
export class Receiver {
  readonly #warehouse: Warehouse
  readonly #rulebook: Rulebook
  readonly #gate: Gate
  readonly #worker: Worker | null
  readonly #quota: TraceQuota
  readonly #gathered = new BlockBuilder<Span>({ ...SPAN_FIELDS, batch: wide(() => this.#lastBatch) })
  /** The commit that the gathered spans will share. */
  #nextCommit: Promise<void> | null = null
  #lastCommit: Promise<unknown> = Promise.resolve()
  #lastBatch = 0

  constructor(warehouse: Warehouse, rulebook: Rulebook, gate: Gate, worker: Worker | null) {
    this.#warehouse = warehouse
    this.#rulebook = rulebook
    this.#gate = gate
    this.#worker = worker
    this.#quota = worker?.quota ?? new TraceQuota()
  }

  /** The id of the latest batch that this process has begun. */
  get lastBatch(): number {
    return this.#lastBatch
  }

  /** Waits for room, at most `patienceMs`, and only then decodes: bytes take far less memory than spans. */
  async accept(decode: () => Decoded, patienceMs: number): Promise<Receipt> {
    const deadline = Date.now() + patienceMs
    const canWait = patienceMs === Number.POSITIVE_INFINITY
    for (let room = this.#awaitedRoom(canWait); room !== null; room = this.#awaitedRoom(canWait)) {
      if (Date.now() > deadline)
        throw new UserError('Spans are arriving faster than they can be stored.', 'unavailable')
      await room
    }
    const refusal = this.#gate.whyNoSpans()
    if (refusal !== null) throw new UserError(refusal, 'unavailable')
    const { spans: raws, problems } = decode()
    const { current: rules, expiredBefore } = this.#rulebook
    const spans: Span[] = []
    for (const raw of raws) {
      try {
        const span = readSpan(raw, rules.reading)
        if (span.startMs < expiredBefore)
          problems.push({ line: raw.line, cause: expired(expiredBefore, rules.settings.timezone) })
        else if (this.#quota.isFull(span.traceId)) problems.push({ line: raw.line, cause: overQuota(span.traceId) })
        else spans.push(span)
      } catch (error) {
        if (!(error instanceof UserError)) throw error
        problems.push({ line: raw.line, cause: error.message })
      }
    }
    return { accepted: spans.length, problems, committed: spans.length === 0 ? Promise.resolve() : this.#append(spans) }
  }

  /** Resolves when every commit under way has ended. */
  async drain(): Promise<void> {
    await this.#lastCommit
  }

  #awaitedRoom(canWait: boolean): Promise<unknown> | null {
    // An insert can hang for far longer than a sender waits.
    if (this.#gathered.rows >= MAX_UNCOMMITTED_SPANS) {
      return Promise.race([this.#lastCommit, sleep(500, undefined, { ref: false })])
    }
    // A worker that is failing or standing by must not stop ingest: the log can wait for it.
    return this.#worker?.active && this.#worker.handoff.isFull(canWait) ? this.#worker.progress(100) : null
  }

  #append(spans: readonly Span[]): Promise<void> {
    if (this.#nextCommit === null) {
      this.#lastBatch = Math.max(Date.now(), this.#lastBatch + 1)
      this.#nextCommit = this.#lastCommit.then(() => setImmediate()).then(() => this.#commit())
      this.#lastCommit = this.#nextCommit.catch(() => undefined)
    }
    this.#gathered.add(spans)
    return this.#nextCommit
  }

  async #commit(): Promise<void> {
    this.#nextCommit = null
    const block = this.#gathered.take()
    await this.#warehouse.engine.insertBlock('span_log', block)
    const [batch] = Batch.allIn(block.bytes) as [Batch]
    const ticket = newTicket(batch.id, batch.size)
    this.#quota.add(batch)
    // Before the ticket can be seen, or the worker might read the log and leave these behind.
    if (this.#worker?.active) this.#worker.handoff.put(ticket, batch)
    try {
      await writeTickets(this.#warehouse, [ticket], false)
    } catch (error) {
      this.#worker?.handoff.take(ticket)
      throw error
    }
    this.#worker?.wake()
  }
}

function expired(before: number, timezone: string): string {
  const day = dayOf(before, timezone)
  return `the span is from before ${day}, and those days have expired (retention_days), so their totals are final`
}

function overQuota(traceId: string): string {
  return `trace ${traceId} has reached the limit of ${displayCount(MAX_TRACE_SPANS)} spans; start a new trace for each run`
}
