import { Worker as Thread } from 'node:worker_threads'
import { asBuffer, movable } from '../../config/bytes.ts'
import { type Fault, messageOf, UserError } from '../../config/errors.ts'
import { packagePath } from '../../config/package.ts'
import type { NativeBlock } from '../../schema/engine/engine.ts'
import type { Admission, Admitted, Input } from './encoder.ts'

export type Order = 'take' | { forget: number } | { input: Input; admission: Admission }

/** An error loses its class on the way, so a `UserError` comes with its fault. */
export type Answer = { result: unknown } | { error: unknown; fault?: Fault }

/** Spans die within their request, so half the usual room for young objects is enough. */
const LIMITS = { maxYoungGenerationSizeMb: 24 }

/** An `Encoder` on a thread of its own. It carries out orders in turn. */
export class EncoderThread {
  /** A thread cannot run TypeScript, so from the sources all is encoded on the main thread. */
  static readonly available = !import.meta.url.endsWith('.ts')

  readonly #thread = new Thread(packagePath('dist', 'cli', 'encoder-entry.js'), { resourceLimits: LIMITS })
  readonly #waiting: ((answer: Answer) => void)[] = []
  #failure: Answer | null = null

  constructor() {
    this.#thread.on('message', (answer: Answer) => {
      this.#waiting.shift()?.(answer)
      // It keeps the process alive only while it owes an answer.
      if (this.#waiting.length === 0) this.#thread.unref()
    })
    this.#thread.on('error', (error) => this.#fail({ error }))
    this.#thread.on('exit', () => this.#fail({ error: 'The receiver has stopped.', fault: 'unavailable' }))
    this.#thread.unref()
  }

  /** What it had gathered is lost, and every order fails. */
  get broken(): boolean {
    return this.#failure !== null
  }

  add(input: Input, admission: Admission): Promise<Admitted> {
    const bytes = movable(input.bytes)
    return this.#order({ input: { ...input, bytes }, admission }, [bytes.buffer])
  }

  forget(file: number): void {
    this.#thread.postMessage({ forget: file } satisfies Order)
  }

  async take(): Promise<NativeBlock> {
    const { rows, bytes } = await this.#order<NativeBlock>('take', [])
    return { rows, bytes: asBuffer(bytes) }
  }

  async close(): Promise<void> {
    await this.#thread.terminate()
  }

  #fail(failure: Answer): void {
    this.#failure ??= failure
    for (const answer of this.#waiting.splice(0)) answer(this.#failure)
  }

  async #order<Result>(order: Order, moved: ArrayBuffer[]): Promise<Result> {
    this.#thread.ref()
    this.#thread.postMessage(order, moved)
    const answer = this.#failure ?? (await new Promise<Answer>((resolve) => this.#waiting.push(resolve)))
    if ('result' in answer) return answer.result as Result
    throw answer.fault ? new UserError(messageOf(answer.error), answer.fault) : answer.error
  }
}
