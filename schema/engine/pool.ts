import pLimit, { type LimitFunction } from 'p-limit'

/** Lends each connection to one task at a time, and opens another only when all are busy. */
export class Pool<Connection> {
  readonly #idle: Connection[] = []
  readonly #running = new Set<Promise<unknown>>()
  readonly #limit: LimitFunction
  readonly #connect: () => Promise<Connection>

  constructor(size: number, connect: () => Promise<Connection>) {
    this.#limit = pLimit(size)
    this.#connect = connect
  }

  use<Result>(task: (connection: Connection) => Promise<Result>): Promise<Result> {
    const run = this.#limit(async () => {
      const connection = this.#idle.pop() ?? (await this.#connect())
      try {
        return await task(connection)
      } finally {
        this.#idle.push(connection)
      }
    })
    this.#running.add(run)
    return run.finally(() => this.#running.delete(run))
  }

  /** Waits for the tasks under way, then hands over every connection. */
  async drain(): Promise<Connection[]> {
    while (this.#running.size > 0) await Promise.allSettled(this.#running)
    return this.#idle.splice(0)
  }
}
