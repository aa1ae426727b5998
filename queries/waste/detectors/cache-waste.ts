import { sql } from 'kysely'
import type { Work } from '../../../schema/run-features.ts'
import { displayCount, displayPercent } from '../../../text/words.ts'
import { promptTokensOf } from '../../runs/steps.ts'
import { detector } from '../detector.ts'
import { median, quantile, shareOf } from '../statistics.ts'

/* A run's level is its use of the cache as a share of the usual: by tokens or by hit rate, whichever is higher. */
const FALLEN_LEVEL = 0.6
const BROKEN_LEVEL = 0.3
/** When the whole period's hit rate is below this share of the baseline's, misses are no longer put down to chance. */
const FALLEN_PERIOD = 0.75
/** An agent that calls once finds the cache cold now and then. It is judged by one run only if that is this rare. */
const RARELY = 0.01
const READS_AT_ALL = 0.1

const sum = (works: readonly Work[], each: (work: Work) => number): number =>
  works.reduce((total, work) => total + each(work), 0)

/** A hit rate that fell, or writes to a cache that nothing reads. */
export const cacheWaste = detector({
  kind: 'cache_waste',
  fix: 'Keep the start of the prompt the same from call to call: move times and ids to its end. If it must change, stop caching it.',
  learn({ runs, spread, habit, period }) {
    const reads = median(runs.map((run) => run.cache_read_tokens / Math.max(1, run.cycles)))
    const rate = median(runs.map((run) => run.cache_read_tokens / Math.max(1, run.prompt_tokens)))
    const levelOf = (work: Work): number =>
      Math.max(work.cache_read_tokens / work.cycles / reads, work.cache_read_tokens / work.prompt_tokens / rate) || 0
    const several = spread.filter((work) => work.cycles > 1).map(levelOf)
    const single = spread.filter((work) => work.cycles === 1).map(levelOf)
    const working = several.filter((level) => level >= BROKEN_LEVEL)
    const broken = (levels: number[]): number => shareOf(levels, (level) => level < BROKEN_LEVEL)
    const overall = sum(runs, (run) => run.cache_read_tokens) / sum(runs, (run) => run.prompt_tokens)
    const fell = period.cache_read_tokens < FALLEN_PERIOD * overall * promptTokensOf(period)
    const cached = runs.filter((run) => run.cache_read_tokens > 0 && run.input_rate > 0)
    return {
      reads,
      rate,
      saving: median(cached.map((run) => run.cache_savings / run.input_rate / run.cache_read_tokens)),
      limit: fell ? FALLEN_LEVEL : broken(several) >= habit ? 0 : FALLEN_LEVEL * Math.min(1, quantile(working, 0.02)),
      singleLimit: fell || (single.length > 0 && broken(single) < RARELY) ? BROKEN_LEVEL : 0,
      neverReads: shareOf(runs, (run) => run.cache_read_tokens > 0) < READS_AT_ALL,
    }
  },
  judge(usual) {
    const due = sql`least(${usual((learnt) => learnt.reads)} * cycles, ${usual((learnt) => learnt.rate)} * prompt_tokens)`
    // One cold call in a run is never waste.
    const limit = sql`if(cycles > 1, least(${usual((learnt) => learnt.limit)}, 0.9 * (cycles - 1) / cycles), ${usual((learnt) => learnt.singleLimit)})`
    const unread = sql`(${usual((learnt) => Number(learnt.neverReads))} > 0 AND cache_write_tokens > 0 AND run_cache_reads = 0)`
    return {
      found: sql`(cache_read_tokens < ${limit} * ${due} OR ${unread})`,
      wasted: sql`(${usual((learnt) => learnt.saving)} * ${due} * input_rate - cache_savings) * useful`,
    }
  },
  explain({ cache_read_tokens, cache_write_tokens, prompt_tokens }, { rate }) {
    const written = `${displayCount(cache_write_tokens)} tokens to the cache`
    if (rate === 0) return `Wrote ${written}, which neither this run nor the baseline's runs read.`
    const hits = `Read ${displayPercent(cache_read_tokens / prompt_tokens)} of its prompt tokens from the cache against a usual ${displayPercent(rate)}`
    return cache_write_tokens > 0 ? `${hits}, and wrote ${written}.` : `${hits}.`
  },
})
