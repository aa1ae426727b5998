/** One column of a block, read where it lies in the block's bytes. */
export interface Reader<Value = unknown> {
  at(row: number): Value
}

export interface ReadBlock {
  rows: number
  columns: Record<string, Reader>
}

/** The blocks of a result or an insert in Native format. It knows the types that the log has. */
export function readBlocks(bytes: Buffer): ReadBlock[] {
  const cursor = new Cursor(bytes)
  const blocks: ReadBlock[] = []
  while (cursor.at < bytes.length) {
    const [width, rows] = [cursor.varint(), cursor.varint()]
    const columns = Array.from({ length: width }, (): [string, Reader] => {
      const [name, type] = [cursor.text(), cursor.text()]
      // Each dictionary's format version comes before any data.
      if (rows > 0) cursor.skip(8 * (type.split('LowCardinality').length - 1))
      return [name, readerOf(type, rows, cursor)]
    })
    if (rows > 0) blocks.push({ rows, columns: Object.fromEntries(columns) })
  }
  return blocks
}

function readerOf(type: string, rows: number, cursor: Cursor): Reader {
  if (type === 'UInt8') return new Integers(cursor, rows, 1)
  if (type === 'UInt32') return new Integers(cursor, rows, 4)
  if (type === 'UInt64') return new Integers(cursor, rows, 8)
  if (type === 'Decimal(18, 12)') return new Picodollars(cursor, rows)
  if (type === 'String') return new Strings(cursor, rows)
  if (type === 'LowCardinality(String)') return new Labels(cursor, rows)
  const [, keyType, valueType] = /^Map\((.+), (.+)\)$/.exec(type) ?? []
  if (!keyType || !valueType) throw new Error(`A column of type ${type} cannot be read`)
  return new Maps(cursor, rows, keyType, valueType)
}

class Cursor {
  readonly bytes: Buffer
  readonly view: DataView
  at = 0

  constructor(bytes: Buffer) {
    this.bytes = bytes
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
  }

  /** Returns where the skipped bytes start. */
  skip(count: number): number {
    this.at += count
    if (this.at > this.bytes.length) throw new Error('The rows from ClickHouse were cut off')
    return this.at - count
  }

  varint(): number {
    let value = 0
    for (let scale = 1; ; scale *= 0x80) {
      const byte = this.bytes[this.skip(1)] as number
      value += (byte & 0x7f) * scale
      if (byte < 0x80) return value
    }
  }

  text(): string {
    return this.bytes.toString('utf8', this.skip(this.varint()), this.at)
  }

  /** A UInt64 of which the lower half is enough. */
  count(): number {
    return this.view.getUint32(this.skip(8), true)
  }
}

/** Unsigned, and exact up to 2^53. */
class Integers implements Reader<number> {
  readonly #view: DataView
  readonly #start: number
  readonly #width: number

  constructor(cursor: Cursor, rows: number, width: number) {
    this.#view = cursor.view
    this.#start = cursor.skip(rows * width)
    this.#width = width
  }

  at(row: number): number {
    const width = this.#width
    const at = this.#start + row * width
    if (width === 1) return this.#view.getUint8(at)
    if (width === 2) return this.#view.getUint16(at, true)
    const low = this.#view.getUint32(at, true)
    const high = width === 4 ? 0 : this.#view.getUint32(at + 4, true)
    return high === 0 ? low : low + high * 2 ** 32
  }
}

class Picodollars implements Reader<bigint> {
  readonly #view: DataView
  readonly #start: number

  constructor(cursor: Cursor, rows: number) {
    this.#view = cursor.view
    this.#start = cursor.skip(8 * rows)
  }

  at(row: number): bigint {
    return this.#view.getBigInt64(this.#start + 8 * row, true)
  }
}

export class Strings implements Reader<string> {
  readonly #bytes: Buffer
  /** Where each value's length is, and then the end of the last. */
  readonly #starts: Int32Array

  constructor(cursor: Cursor, rows: number) {
    this.#bytes = cursor.bytes
    this.#starts = new Int32Array(rows + 1)
    for (let row = 0; row < rows; row++) {
      this.#starts[row] = cursor.at
      cursor.skip(cursor.varint())
    }
    this.#starts[rows] = cursor.at
  }

  isEmpty(row: number): boolean {
    return this.#bytes[this.#starts[row] as number] === 0
  }

  at(row: number): string {
    if (this.isEmpty(row)) return ''
    const bytes = this.#bytes
    let start = this.#starts[row] as number
    while ((bytes[start++] as number) >= 0x80);
    return bytes.toString('utf8', start, this.#starts[row + 1])
  }
}

class Labels implements Reader<string> {
  readonly #keys: Strings
  readonly #decoded: (string | undefined)[]
  readonly #indexes: Integers

  constructor(cursor: Cursor, rows: number) {
    const indexWidth = rows === 0 ? 1 : 1 << (cursor.count() & 0xff)
    const size = rows === 0 ? 0 : cursor.count()
    this.#keys = new Strings(cursor, size)
    this.#decoded = new Array(size)
    if (rows > 0 && cursor.count() !== rows) throw new Error('A dictionary column came in several pieces')
    this.#indexes = new Integers(cursor, rows, indexWidth)
  }

  at(row: number): string {
    const index = this.#indexes.at(row)
    this.#decoded[index] ??= this.#keys.at(index)
    return this.#decoded[index]
  }
}

const NO_PAIRS: readonly never[] = []

/** As key, value, key, value. */
class Maps implements Reader<readonly unknown[]> {
  readonly #ends: Integers
  readonly #keys: Reader
  readonly #values: Reader

  constructor(cursor: Cursor, rows: number, keyType: string, valueType: string) {
    this.#ends = new Integers(cursor, rows, 8)
    const entries = rows === 0 ? 0 : this.#ends.at(rows - 1)
    this.#keys = readerOf(keyType, entries, cursor)
    this.#values = readerOf(valueType, entries, cursor)
  }

  at(row: number): readonly unknown[] {
    const end = this.#ends.at(row)
    let entry = row === 0 ? 0 : this.#ends.at(row - 1)
    if (entry === end) return NO_PAIRS
    const pairs: unknown[] = new Array(2 * (end - entry))
    for (let at = 0; entry < end; entry++) {
      pairs[at++] = this.#keys.at(entry)
      pairs[at++] = this.#values.at(entry)
    }
    return pairs
  }
}
