import { Readable } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { Batch } from '../../ingest/log/batch.ts'
import { keyOf } from '../../ingest/log/keys.ts'
import { readBatches } from '../../ingest/log/read-log.ts'
import { SPAN_FIELDS } from '../../ingest/log/span-row.ts'
import type { Span } from '../../ingest/span.ts'
import { blockOf, joinBlocks, wide } from '../../schema/native/block.ts'
import { blocksFromBuffers } from '../../schema/native/from-buffers.ts'
import { testLedger } from '../support/ledger.ts'

const text = fc.oneof(
  fc.constant(''),
  fc.string({ unit: 'grapheme' }),
  fc.string({ unit: 'binary-ascii', minLength: 120, maxLength: 140 }),
)
const count = fc.nat(2 ** 32 - 1)
const pairs = fc
  .array(fc.tuple(fc.oneof(text, fc.nat().map(String)), text), { maxLength: 3 })
  .map((entries) => entries.flat())
const TEXTS =
  'spanId parentId name scope operation agent step tool responseModel requestModel provider host tier responseId finishReason'
const COUNTS = 'repeats firstTokenMs inputHash inputBytes outputBytes'

const span = fc.record({
  ...Object.fromEntries([
    ...TEXTS.split(' ').map((name) => [name, text]),
    ...COUNTS.split(' ').map((name) => [name, count]),
  ]),
  failed: fc.boolean(),
  kind: fc.constantFrom('call', 'other'),
  usage: fc.option(
    fc.record({
      input: count,
      cache_read: count,
      cache_write: count,
      output: count,
      parts: fc.option(fc.record({ reasoning: count })),
    }),
  ),
  reportedCost: fc.bigInt(0n, 10n ** 18n - 1n),
  details: pairs,
  attributes: pairs,
  resource: pairs,
})

test('any span comes back the same from the columns in memory and from ClickHouse', async () => {
  const { warehouse } = (await testLedger()).ledger
  // More than 256 values in a dictionary need wider indexes.
  for (const size of [1, 600]) {
    const spans = fc
      .sample(span, { seed: size, numRuns: size })
      .map((rest, index) => ({ ...rest, traceId: 'trace', startMs: 1e12 + index, endMs: 1e12 + 2 * index }) as Span)
    const block = blockOf({ ...SPAN_FIELDS, batch: wide(() => size) }, spans)
    await warehouse.engine.insertBlock('span_log', block)
    for (const pieces of [Batch.allIn(block.bytes), await readBatches(warehouse, [size])]) {
      const read: Span[] = []
      for (const piece of pieces) piece.collect(keyOf('trace'), read)
      expect(read.sort((a, b) => a.startMs - b.startMs)).toEqual(spans)
    }
  }
})

test('batches that span several blocks, or share one, come back whole', async () => {
  const { warehouse } = (await testLedger()).ledger
  const [sample] = fc.sample(span, { seed: 1, numRuns: 1 })
  const plain = { ...sample, details: [], attributes: [], resource: [], traceId: 'trace', startMs: 1e12, endMs: 1e12 }
  // More than 65,536 values need the widest indexes.
  const spans = Array.from({ length: 66_000 }, (_, index) => ({ ...plain, name: String(index) }) as Span)
  const batchOf = ({ name }: Span) => Math.min(3, Math.floor(Number(name) / 100) + 1)
  const block = blockOf({ ...SPAN_FIELDS, batch: wide(batchOf) }, spans)
  await warehouse.engine.insertBlock('span_log', block)
  for (const pieces of [Batch.allIn(block.bytes), await readBatches(warehouse, [1, 2, 3])]) {
    const found = pieces.flatMap((piece) => {
      const read: Span[] = []
      piece.collect(keyOf('trace'), read)
      return read.map(({ name }) => `${name} in ${piece.id}`)
    })
    expect(found.sort().join()).toBe(
      spans
        .map((one) => `${one.name} in ${batchOf(one)}`)
        .sort()
        .join(),
    )
  }
  expect(() => Batch.allIn(block.bytes.subarray(0, -1))).toThrow('cut off')
})

test('trace keys never change, since they are stored', () => {
  expect(['', 'trace', '4bf92f3577b34da6a3ce929d0e0e4736'].map(keyOf)).toEqual([
    511771287680908, 1158188532681069, 3572210851206183,
  ])
})

test('a result in the Buffers format becomes its Native blocks wherever it is cut, unless it ends early', async () => {
  const { engine } = (await testLedger()).ledger.warehouse
  const query = `SELECT toLowCardinality(toString(number % 3)) AS label, map('n', number) AS counts FROM numbers(25)
    SETTINGS max_block_size = 10, max_threads = 1`
  const columns = [
    { name: 'label', type: 'LowCardinality(String)' },
    { name: 'counts', type: 'Map(String, UInt64)' },
  ]
  const [buffers, native] = [
    await buffer(engine.streamBytes(query, 'Buffers')),
    await buffer(engine.streamBytes(query, 'Native')),
  ]
  const blocksOf = (pieces: Buffer[]) => Readable.from(blocksFromBuffers(Readable.from(pieces), columns)).toArray()
  await fc.assert(
    fc.asyncProperty(fc.array(fc.nat(buffers.length)), async (cuts) => {
      const edges = [0, ...cuts.toSorted((a, b) => a - b), buffers.length]
      const blocks = await blocksOf(edges.slice(1).map((end, index) => buffers.subarray(edges[index], end)))
      expect(blocks.map(({ rows }) => rows)).toEqual([10, 10, 5])
      expect(joinBlocks(blocks).bytes).toEqual(native)
    }),
    { seed: 1, numRuns: 50 },
  )
  await expect(blocksOf([buffers.subarray(0, -1)])).rejects.toThrow(/cut off/)
  await expect(blocksOf([buffers, Buffer.from('Code: 241. DB::Exception')])).rejects.toThrow(/cut off/)
})
