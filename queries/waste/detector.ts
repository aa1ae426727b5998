import { crc32 } from 'node:zlib'
import { type RawBuilder, type SqlBool, sql } from 'kysely'
import type { Sums } from '../../schema/measures.ts'
import type { Repeat, Work } from '../../schema/run-features.ts'

/** What one agent's baseline is learnt from. */
export interface Lesson {
  runs: readonly Work[]
  /** What natural variance is measured on: the same runs, unless those are pinned and too few to show it. */
  spread: readonly Work[]
  /** What at least this share of the runs do is normal for the agent. */
  habit: number
  /** What the agent used in the period that is being judged. */
  period: Sums
}

/** A row that a detector has judged. */
export interface Judged extends Omit<Work, 'tools' | 'repeats'> {
  /** The baseline's prompt tokens for such work. */
  usual_prompt: number
  /** The repeats that the baseline does not explain, and the cycles that they took. */
  extra: Pick<Repeat, 'tool' | 'times' | 'carried_tokens'>[]
  idle_cycles: number
}

/** Brings what was learnt into SQL, for the agent of the row. */
export interface UsualSql<Usual> {
  (pick: (usual: Usual) => number): RawBuilder<number>
  /** The value for a 32-bit key, or `fallback`, which is 0 unless given. */
  keyed(
    key: RawBuilder<unknown>,
    pick: (usual: Usual) => ReadonlyMap<number, number>,
    fallback?: RawBuilder<number>,
  ): RawBuilder<number>
}

/** SQL on the columns of `Work`, of prompts.ts and of repeats.ts, and `run_cache_reads`. Amounts are picodollars. */
export interface Verdict {
  found: RawBuilder<SqlBool>
  /** Of the agent's own cost. It must leave out what earlier detectors claim; `found_<kind>` says what they found. */
  wasted: RawBuilder<number>
  /** What a supervisor paid because an agent beneath it has this kind of waste, should one have it. */
  knockOn?: RawBuilder<number>
}

export interface Detector<Kind extends string = string, Usual = unknown> {
  kind: Kind
  fix: string
  learn(lesson: Lesson): Usual
  judge(usual: UsualSql<Usual>): Verdict
  /** The evidence, in a sentence. */
  explain(work: Judged, usual: Usual): string
}

export function detector<Kind extends string, Usual>(definition: Detector<Kind, Usual>): Detector<Kind> {
  return definition
}

/** A tool's name as a key for `keyed`. `CRC32` gives the same in SQL. */
export function toolKey(name: string): number {
  return crc32(name)
}

/** `learnt` is in the order of the column `baseline`, which counts from 1. */
export function usualSql<Usual>(learnt: readonly Usual[]): UsualSql<Usual> {
  const list = (values: number[], type: string): RawBuilder<unknown> =>
    sql.raw(`[${values.map((value) => (Number.isFinite(value) ? value : 0)).join()}]::Array(${type})`)
  const keyed: UsualSql<Usual>['keyed'] = (key, pick, fallback = sql`0.`) => {
    const entries = learnt.flatMap((usual, index) =>
      [...pick(usual)].map(([own, value]) => ({ key: (index + 1) * 2 ** 32 + own, value })),
    )
    if (entries.length === 0) return fallback
    const [keys, values] = [entries.map((entry) => entry.key), entries.map((entry) => entry.value)]
    return sql`transform(toUInt64(baseline) * 4294967296 + ${key}, ${list(keys, 'UInt64')}, ${list(values, 'Float64')}, ${fallback})`
  }
  const each = (pick: (usual: Usual) => number): RawBuilder<number> =>
    sql`(${list(learnt.map(pick), 'Float64')})[baseline]`
  return Object.assign(each, { keyed })
}
