import { setTimeout as sleep } from 'node:timers/promises'
import type { Engine } from '../../schema/engine/engine.ts'
import type { IndexEntry } from './trace-index.ts'

const KEYS_PER_QUERY = 20_000
const FIRST_PATIENCE_MS = 60_000

export interface Expiry {
  /** Epoch milliseconds. Every day before it is frozen. */
  before: number
  /** Every batch that arrived before this time has been settled. */
  settledBy: number
}

/** Deletes the traces that lie wholly before a time, from the log, the steps and the index. It can be repeated. */
export async function purge(engine: Engine, { before, settledBy }: Expiry, signal: AbortSignal): Promise<void> {
  const kept = listOf(await keysToKeep(engine, before))
  const keptIds = await column<string>(
    engine,
    `SELECT DISTINCT toString(cityHash64(trace_id)) AS value FROM span_log
     WHERE start_ms < ${before} AND trace_key IN ${kept}`,
  )
  // The index has no times, but a batch before this one held nothing that stays, save for the kept traces.
  const [firstLive] = await column<number | null>(
    engine,
    `SELECT minOrNull(batch) AS value FROM span_log WHERE start_ms >= ${before}`,
  )
  const placeIsGone = `relation = 'batch' AND target < ${Math.min(firstLive ?? settledBy, settledBy)} AND key NOT IN ${kept}`
  const gone = `(SELECT key FROM trace_index WHERE ${placeIsGone})`

  // The log first: a replay would write its steps again.
  const deletions = [
    ['span_log', `start_ms < ${before} AND trace_key NOT IN ${kept}`],
    [
      'step_rows',
      `start_time < fromUnixTimestamp64Milli(toInt64(${before}), 'UTC') AND cityHash64(trace_id) NOT IN ${listOf(keptIds)}`,
    ],
    ['trace_index', `(relation = 'member' AND target IN ${gone}) OR (relation = 'link' AND key IN ${gone})`],
    ['trace_index', placeIsGone],
  ] as const
  for (const [table, condition] of deletions) await deleteWhere(engine, table, condition, signal)
}

/**
 * The traces that go on past the time, and those that share a run or a call with one that does.
 * Without its other half, a replay would bill the second copy of a call that a frozen day already counts.
 */
async function keysToKeep(engine: Engine, before: number): Promise<Set<number>> {
  const old = `(SELECT trace_key FROM span_log WHERE start_ms < ${before})`
  const linked = `(SELECT target FROM trace_index WHERE relation = 'link' AND key IN ${old})`
  const members = `(SELECT target FROM trace_index WHERE relation = 'member' AND key IN ${linked})`
  let reached = await column<number>(
    engine,
    `SELECT DISTINCT trace_key AS value FROM span_log
     WHERE start_ms >= ${before} AND (trace_key IN ${old} OR trace_key IN ${linked} OR trace_key IN ${members})`,
  )
  const kept = new Set(reached)
  while (reached.length > 0) {
    const entries = await engine.query<IndexEntry>(
      `SELECT * FROM trace_index WHERE relation != 'batch' AND key IN ${listOf(reached.slice(0, KEYS_PER_QUERY))}`,
    )
    reached = reached.slice(KEYS_PER_QUERY)
    const sprawling = new Set(entries.filter(({ relation }) => relation === 'sprawling').map(({ key }) => key))
    for (const { key, target } of entries) {
      if (sprawling.has(key) || kept.has(target)) continue
      kept.add(target)
      reached.push(target)
    }
  }
  return kept
}

/** Watches the rows rather than the mutation, which needs no grant and sees every shard. */
async function deleteWhere(engine: Engine, table: string, condition: string, signal: AbortSignal): Promise<void> {
  let [askAt, patienceMs, pauseMs] = [0, FIRST_PATIENCE_MS, 20]
  while ((await column(engine, `SELECT 1 AS value FROM ${table} WHERE ${condition} LIMIT 1`)).length > 0) {
    signal.throwIfAborted()
    // A round that was under way may have added rows that the first mutation does not cover.
    if (Date.now() >= askAt) {
      await engine.command(`ALTER TABLE ${table} DELETE WHERE ${condition}`)
      askAt = Date.now() + patienceMs
      patienceMs *= 4
    }
    await sleep(pauseMs, undefined, { signal })
    pauseMs = Math.min(1.5 * pauseMs, 30_000)
  }
}

async function column<Value>(engine: Engine, query: string): Promise<Value[]> {
  return (await engine.query<{ value: Value }>(query)).map(({ value }) => value)
}

/** No key is 0. */
function listOf(values: Iterable<number | string>): string {
  return `(${[...values].join() || 0})`
}
