import { MessageChannel } from 'node:worker_threads'

const { port1: nowhere } = new MessageChannel()
nowhere.close()

function ownsItsMemory(bytes: Uint8Array): bytes is Uint8Array<ArrayBuffer> {
  return bytes.length === bytes.buffer.byteLength
}

/** The same bytes with their memory to themselves, which can then move to another thread without a copy. */
export function movable(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  return ownsItsMemory(bytes) ? bytes : new Uint8Array(bytes)
}

/** Frees large bytes now, by moving them to a closed port. Left to the collector, they pile up and set it off. */
export function free(bytes: Uint8Array): void {
  if (ownsItsMemory(bytes)) nowhere.postMessage(null, [bytes.buffer])
}

export function asBuffer({ buffer, byteOffset, length }: Uint8Array): Buffer {
  return Buffer.from(buffer, byteOffset, length)
}
