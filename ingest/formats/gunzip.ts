import { finished } from 'node:stream/promises'
import { createGunzip } from 'node:zlib'
import { messageOf } from '../../config/errors.ts'

/** Deflate expands at most about a thousandfold, so this bounds what one write can give. */
const WRITE_BYTES = 32 * 1024

/** Unlike a pipeline, which drops its buffers on an error, this gives all that came before the damage. */
export async function* gunzip(
  chunks: AsyncIterable<Uint8Array>,
  onDamage: (cause: string) => void,
): AsyncIterable<Uint8Array> {
  const stream = createGunzip({ chunkSize: 128 * 1024 })
  const output: Buffer[] = []
  stream.on('data', (chunk: Buffer) => output.push(chunk))
  let wake = (): void => {}
  const done = finished(stream)
    .catch((error) => onDamage(`the gzip data is cut off or damaged (${messageOf(error)})`))
    .finally(() => wake())
  try {
    for await (const chunk of chunks) {
      for (let at = 0; at < chunk.length && !stream.destroyed; at += WRITE_BYTES) {
        // zlib never calls back for the write that fails.
        await new Promise<void>((resolve) => {
          wake = resolve
          stream.write(chunk.subarray(at, at + WRITE_BYTES), () => resolve())
        })
        yield* output.splice(0)
      }
      if (stream.destroyed) break
    }
    stream.end()
    await done
    yield* output.splice(0)
  } finally {
    stream.destroy()
  }
}
