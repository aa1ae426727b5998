/**
 * A 53-bit hash of a trace or run id. It is stored in `span_log` and `trace_index`, so it must never change.
 * A collision only loads one trace more than needed.
 */
export function keyOf(id: string): number {
  let low = 0x811c9dc5
  let high = 0x9e3779b9
  for (let index = 0; index < id.length; index++) {
    const code = id.charCodeAt(index)
    low = Math.imul(low ^ code, 0x01000193)
    high = Math.imul(high ^ code, 0x5bd1e995)
    high ^= high >>> 15
  }
  return (avalanche(high ^ (low >>> 7)) >>> 11) * 2 ** 32 + avalanche(low + high) || 1
}

/** A 32-bit hash of a response id; 0 for none. */
export function responseHashOf(responseId: string): number {
  return responseId === '' ? 0 : keyOf(responseId) >>> 0 || 1
}

function avalanche(word: number): number {
  let mixed = Math.imul(word ^ (word >>> 16), 0x85ebca6b)
  mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35)
  return (mixed ^ (mixed >>> 16)) >>> 0
}
