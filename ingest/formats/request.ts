import { UserError } from '../../config/errors.ts'
import { Batch, causeOf } from './batch.ts'
import { JsonSplitter } from './json-splitter.ts'
import { MAX_REQUEST_BYTES, MIB, REQUEST_QUOTA } from './limits.ts'
import { decodeProtobuf } from './otlp-protobuf.ts'
import type { Decoded } from './raw-span.ts'

export type Encoding = 'protobuf' | 'json'

/** Decodes a decompressed body. A bad span is a problem and the rest load; a body of no use throws `UserError`. */
export function decodeRequest(body: Buffer, encoding: Encoding): Decoded {
  if (body.length > MAX_REQUEST_BYTES)
    throw new UserError(`The request is larger than ${MAX_REQUEST_BYTES / MIB} MiB. Use smaller batches.`, 'too_large')
  const batch = new Batch(REQUEST_QUOTA)
  if (encoding === 'json') {
    for (const record of new JsonSplitter(MAX_REQUEST_BYTES).split(body, true)) record.decode(batch)
  } else {
    try {
      decodeProtobuf(body, 0, batch)
    } catch (thrown) {
      batch.reject(0, causeOf(thrown))
    }
  }

  const { spans, problems, recognised } = batch
  const [first] = problems
  if (first && !recognised) {
    const place = first.line ? `line ${first.line}: ` : ''
    throw new UserError(
      `The body cannot be read as ${encoding === 'json' ? 'JSON' : 'OTLP protobuf'} spans: ${place}${first.cause}.`,
    )
  }
  return { spans, problems }
}
