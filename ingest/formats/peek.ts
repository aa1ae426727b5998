export interface Peeked {
  /** At least the bytes asked for, if there are that many. */
  head: Buffer
  /** The whole stream, the head included. */
  chunks: AsyncIterable<Uint8Array>
}

export async function peek(source: AsyncIterable<Uint8Array>, bytes: number): Promise<Peeked> {
  const iterator = source[Symbol.asyncIterator]()
  const read: Uint8Array[] = []
  for (let size = 0; size < bytes; ) {
    const next = await iterator.next()
    if (next.done) break
    read.push(next.value)
    size += next.value.length
  }
  const head = Buffer.concat(read)
  async function* chunks(): AsyncIterable<Uint8Array> {
    try {
      yield head
      yield* { [Symbol.asyncIterator]: () => iterator }
    } finally {
      await iterator.return?.()
    }
  }
  return { head, chunks: chunks() }
}

export function isGzip(head: Buffer): boolean {
  return head[0] === 0x1f && head[1] === 0x8b
}
