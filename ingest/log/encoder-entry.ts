// The program of an `EncoderThread`. It must never load chdb, which crashes outside the main thread.
import { isDeepStrictEqual } from 'node:util'
import { type MessagePort, parentPort } from 'node:worker_threads'
import { movable } from '../../config/bytes.ts'
import { UserError } from '../../config/errors.ts'
import type { ReadOptions } from '../dialects/read-span.ts'
import { type Admission, Encoder, type Input } from './encoder.ts'
import type { Answer, Order } from './encoder-thread.ts'

const port = parentPort as MessagePort
const encoder = new Encoder()
let reading: ReadOptions | undefined

port.on('message', (order: Order) => {
  if (order === 'take') {
    const block = encoder.take()
    const bytes = movable(block.bytes)
    port.postMessage({ result: { ...block, bytes } } satisfies Answer, [bytes.buffer])
  } else if ('forget' in order) encoder.forget(order.forget)
  else port.postMessage(add(order.input, order.admission))
})

function add(input: Input, admission: Admission): Answer {
  // Each message brings a copy, and what attributes mean is cached by the identity of these options.
  if (reading === undefined || !isDeepStrictEqual(reading, admission.reading)) reading = admission.reading
  try {
    return { result: encoder.add(input, { ...admission, reading }) }
  } catch (error) {
    return error instanceof UserError ? { error, fault: error.fault } : { error }
  }
}
