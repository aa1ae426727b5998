import type { IncomingMessage } from 'node:http'
import { promisify } from 'node:util'
import { gunzip } from 'node:zlib'
import type { Context } from 'hono'
import pLimit from 'p-limit'
import { messageOf, UserError } from '../config/errors.ts'
import { MAX_REQUEST_BYTES } from '../ingest/formats/limits.ts'

const gunzipAsync = promisify(gunzip)

/** The bodies that are held at once, so that any number of senders cannot exhaust memory. */
const MAX_HELD_BYTES = 2 * MAX_REQUEST_BYTES
let heldBytes = 0

/** Calls `use` with the request's whole body, decompressed, within the limits on size and on memory. */
export async function withBody<Result>(c: Context, use: (body: Buffer) => Promise<Result>): Promise<Result> {
  const encoding = c.req.header('content-encoding')?.trim().toLowerCase() || 'identity'
  if (encoding !== 'gzip' && encoding !== 'identity') {
    throw new UserError(`The content encoding "${encoding}" is not supported. Use gzip or none.`, 'unsupported')
  }
  if (Number(c.req.header('content-length')) > MAX_REQUEST_BYTES) throw tooLarge()

  let held = 0
  const hold = (bytes: number): void => {
    held += bytes
    heldBytes += bytes
    if (heldBytes > MAX_HELD_BYTES)
      throw new UserError('Spans are arriving faster than they can be stored.', 'unavailable')
  }
  try {
    const chunks: Uint8Array[] = []
    for await (const chunk of chunksOf(c)) {
      if (held + chunk.length > MAX_REQUEST_BYTES) throw tooLarge()
      hold(chunk.length)
      chunks.push(chunk)
    }
    let body: Buffer = Buffer.concat(chunks.splice(0))
    if (encoding === 'gzip') {
      body = await decompress(body)
      hold(body.length - held)
    }
    return await use(body)
  } finally {
    heldBytes -= held
  }
}

/** Node's own stream where there is one: wrapping it as a web stream costs more than decoding does. */
export function chunksOf(c: Context): AsyncIterable<Uint8Array> {
  const incoming: IncomingMessage | undefined = c.env?.incoming
  return incoming?.iterator({ destroyOnReturn: false }) ?? c.req.raw.body ?? new Blob([]).stream()
}

// Few at a time, so that many small bombs cannot each take the limit at once.
const decompressing = pLimit(2)

async function decompress(body: Buffer): Promise<Buffer> {
  try {
    return await decompressing(() => gunzipAsync(body, { maxOutputLength: MAX_REQUEST_BYTES, chunkSize: 256 * 1024 }))
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge()
    throw new UserError(`The body is not valid gzip: ${messageOf(error)}.`)
  }
}

function tooLarge(): UserError {
  const limit = `${MAX_REQUEST_BYTES / 2 ** 20} MiB`
  return new UserError(`The request is over the limit of ${limit}, uncompressed. Send smaller batches.`, 'too_large')
}
