import { setImmediate, setTimeout as sleep } from 'node:timers/promises'
import { UserError } from '../config/errors.ts'
import { joinBlocks } from '../schema/native/block.ts'
import type { Warehouse } from '../schema/warehouse.ts'
import type { FilePart } from './formats/file-parts.ts'
import type { Encoding } from './formats/request.ts'
import type { Gate } from './gate.ts'
import { Batch } from './log/batch.ts'
import { type Admitted, Encoder, type Input } from './log/encoder.ts'
import { EncoderThread } from './log/encoder-thread.ts'
import { newTicket, writeTickets } from './log/queue.ts'
import type { Rulebook } from './rules.ts'
import { TraceQuota } from './trace-quota.ts'
import type { Worker } from './worker/worker.ts'

export interface Receipt extends Admitted {
  /** Resolves once the accepted spans are synced to disk. */
  committed: Promise<void>
}

/** The requests that share one insert. */
interface Commit {
  batch: number
  spans: number
  /** Where their rows are being gathered. */
  encoders: Set<Encoder | EncoderThread>
  done: Promise<void>
}

/** Well inside the ten seconds after which exporters give up. */
const PATIENCE_MS = 4_000
const MAX_UNCOMMITTED_SPANS = 20_000
/** The thread can stay busy with input that gives few spans, or none. */
const LONGEST_GATHERING_MS = 200
/** A commit costs as much as a thousand spans do, so a stream of requests is gathered until it pauses, or has this many. */
const STREAM = { pauseMs: 25, spans: 8_000 }
/** A smaller body is decoded sooner than it is passed to the thread. */
const MIN_THREAD_BYTES = 32_000
const MAX_UNDECODED_BYTES = 16_000_000
/** Enough of a file to keep the thread busy. */
const PARTS_AHEAD = 6

/** Appends spans to the log. While one insert runs, the next gathers all that arrives. */
export class Receiver {
  readonly #warehouse: Warehouse
  readonly #rulebook: Rulebook
  readonly #gate: Gate
  readonly #worker: Worker | null
  readonly #quota: TraceQuota
  readonly #encoder = new Encoder()
  #thread: EncoderThread | null = null
  #undecodedBytes = 0
  #lastDecoding: Promise<unknown> = Promise.resolve()
  #gathering: Commit | null = null
  #lastCommit: Promise<unknown> = Promise.resolve()
  #writing = false
  #lastArrival = 0
  #lastBatch = 0
  #lastFile = 0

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

  /** Waits a while for room, and only then decodes: bytes take far less memory than spans. It uses up the body. */
  async acceptRequest(body: Buffer, encoding: Encoding): Promise<Receipt> {
    return (await this.#accept({ bytes: body, encoding }, this.#encoderFor(body), PATIENCE_MS)).receipt
  }

  /** Gives a receipt for each part. A file waits for room however long that takes. */
  async *acceptFile(parts: AsyncIterable<FilePart>): AsyncIterable<Receipt> {
    const file = ++this.#lastFile
    const ahead: Promise<Receipt>[] = []
    let encoder: Encoder | EncoderThread | undefined
    try {
      for await (const part of parts) {
        encoder ??= this.#encoderFor(part.bytes)
        ahead.push((await this.#accept({ ...part, file }, encoder, null)).receipt)
        if (ahead.length > PARTS_AHEAD) yield ahead.shift() as Promise<Receipt>
      }
      yield* ahead
    } finally {
      encoder?.forget(file)
    }
  }

  /** Resolves when every commit under way has ended. */
  async drain(): Promise<void> {
    await this.#lastCommit
  }

  /** Frees the thread's memory. Call it when nothing is being accepted. */
  async close(): Promise<void> {
    await this.drain()
    await this.#thread?.close()
    this.#thread = null
  }

  #encoderFor({ length }: Uint8Array): Encoder | EncoderThread {
    if (length < MIN_THREAD_BYTES || !EncoderThread.available) return this.#encoder
    if (this.#thread === null || this.#thread.broken) this.#thread = new EncoderThread()
    return this.#thread
  }

  /** Resolves once the encoder has the input, which keeps a file's parts in order. */
  async #accept(
    input: Input,
    encoder: Encoder | EncoderThread,
    patienceMs: number | null,
  ): Promise<{ receipt: Promise<Receipt> }> {
    const canWait = patienceMs === null
    const deadline = Date.now() + (patienceMs ?? Number.POSITIVE_INFINITY)
    for (let room = this.#awaitedRoom(canWait); room !== null; room = this.#awaitedRoom(canWait)) {
      if (Date.now() > deadline)
        throw new UserError('Spans are arriving faster than they can be stored.', 'unavailable')
      await room
    }
    const refusal = this.#gate.whyNoSpans()
    if (refusal !== null) throw new UserError(refusal, 'unavailable')

    const receipt = this.#encode(input, encoder)
    this.#lastDecoding = receipt.catch(() => undefined)
    return { receipt }
  }

  async #encode(input: Input, encoder: Encoder | EncoderThread): Promise<Receipt> {
    // Chosen in the same turn as the encoding is ordered, so it is this commit that takes the rows.
    this.#gathering ??= this.#beginCommit()
    const commit = this.#gathering
    const { current: rules, expiredBefore } = this.#rulebook
    const { length } = input.bytes
    commit.encoders.add(encoder)
    this.#lastArrival = performance.now()
    this.#undecodedBytes += length
    try {
      const admitted = await encoder.add(input, {
        batch: commit.batch,
        reading: rules.reading,
        expiredBefore,
        timezone: rules.settings.timezone,
        fullTraces: this.#quota.fullTraces,
      })
      commit.spans += admitted.accepted
      return { ...admitted, committed: admitted.accepted === 0 ? Promise.resolve() : commit.done }
    } finally {
      this.#undecodedBytes -= length
    }
  }

  #awaitedRoom(canWait: boolean): Promise<unknown> | null {
    if ((this.#gathering?.spans ?? 0) >= MAX_UNCOMMITTED_SPANS || this.#undecodedBytes >= MAX_UNDECODED_BYTES) {
      // An insert can hang for far longer than a sender waits.
      return Promise.race([this.#lastCommit, sleep(500, undefined, { ref: false })])
    }
    // A worker that is failing or standing by must not stop ingest: the log can wait for it.
    return this.#worker?.active && this.#worker.handoff.isFull(canWait) ? this.#worker.progress(100) : null
  }

  #beginCommit(): Commit {
    this.#lastBatch = Math.max(Date.now(), this.#lastBatch + 1)
    // A lone sender that waits for each answer never arrives during a write, and must not be kept waiting.
    const isStream = this.#writing
    const commit: Commit = {
      batch: this.#lastBatch,
      spans: 0,
      encoders: new Set(),
      done: this.#lastCommit.then(async () => {
        await this.#lull(commit, isStream)
        this.#writing = true
        await this.#write(commit).finally(() => {
          this.#writing = false
        })
      }),
    }
    this.#lastCommit = commit.done.catch(() => undefined)
    return commit
  }

  /** Senders that were answered together come back together, and the first must not get an insert to itself. */
  async #lull(commit: Commit, isStream: boolean): Promise<void> {
    const latest = performance.now() + LONGEST_GATHERING_MS
    const untilPause = (): number =>
      isStream && commit.spans < STREAM.spans ? this.#lastArrival + STREAM.pauseMs - performance.now() : 0
    do {
      await this.#lastDecoding
      await (untilPause() > 0 ? sleep(untilPause()) : setImmediate())
    } while (
      (this.#undecodedBytes > 0 || untilPause() > 0) &&
      commit.spans < MAX_UNCOMMITTED_SPANS &&
      performance.now() < latest
    )
  }

  async #write({ batch, encoders }: Commit): Promise<void> {
    this.#gathering = null
    const block = joinBlocks(await Promise.all([...encoders].map((encoder) => encoder.take())))
    if (block.rows === 0) return
    await this.#warehouse.engine.insertBlock('span_log', block)
    const pieces = Batch.allIn(block.bytes)
    const ticket = newTicket(batch, block.rows)
    for (const piece of pieces) this.#quota.add(piece)
    // Before the ticket can be seen, or the worker might read the log and leave these behind.
    if (this.#worker?.active) this.#worker.handoff.put(ticket, pieces)
    try {
      await writeTickets(this.#warehouse, [ticket], false)
    } catch (error) {
      this.#worker?.handoff.take(ticket)
      throw error
    }
    this.#worker?.wake()
  }
}
