import { UserError } from '../../config/errors.ts'
import { Batch, causeOf, describe } from './batch.ts'
import { JsonSplitter } from './json-splitter.ts'
import { MAX_REQUEST_BYTES, MIB, REQUEST_QUOTA } from './limits.ts'
import { decodeProtobuf } from './otlp-protobuf.ts'
import type { Decoded, Problem } from './raw-span.ts'

export type Encoding = 'protobuf' | 'json'

/** Decodes a decompressed body. A bad span is a problem and the rest load; a body of no use throws `UserError`. */
export function decodeRequest(body: Buffer, encoding: Encoding): Decoded {
  if (body.length > MAX_REQUEST_BYTES)
    throw new UserError(`The request is larger than ${MAX_REQUEST_BYTES / MIB} MiB. Use smaller batches.`, 'too_large')
  const batch = new Batch(REQUEST_QUOTA)
  try {
    if (encoding === 'protobuf') decodeProtobuf(body, 0, batch)
    else for (const record of new JsonSplitter(MAX_REQUEST_BYTES).split(body, true)) record.decode(batch)
  } catch (thrown) {
    throw undecodable(encoding, { line: 0, cause: causeOf(thrown) })
  }
  const { spans, problems } = batch
  if (problems[0] && !batch.recognised) throw undecodable(encoding, problems[0])
  return { spans, problems }
}

function undecodable(encoding: Encoding, problem: Problem): UserError {
  const format = encoding === 'json' ? 'JSON' : 'OTLP protobuf'
  return new UserError(`The body cannot be read as ${format} spans: ${describe(problem)}.`)
}
