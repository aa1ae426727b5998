import { encodeProtobuf } from '../../demo/otlp.ts'
import { Random } from '../../demo/random.ts'
import { WASTE_KINDS, type WasteKind } from '../../queries/waste/detectors/index.ts'
import type { Finding } from '../../queries/waste/findings.ts'
import { DAY_MS } from '../../schema/calendar.ts'
import { costOf, play } from './play.ts'
import { type Recording, record } from './record.ts'
import { type Family, type Style, teamsOf } from './teams.ts'

export const TRIAL_WEEK = { from: '2026-09-14', to: '2026-09-21' }

export interface TrialOptions {
  family: Family
  seed: number
  teams: number
  /** For each team: clean runs in the four weeks before, clean runs in the week, and runs of each kind of waste. */
  history: number
  clean: number
  planted: number
  /** The least and the most by which bloat multiplies the prompts. */
  bloat: [number, number]
}

interface Truth {
  kind: WasteKind | 'clean'
  style: Style
  /** What the run cost above the same run without its waste. */
  wasted: number
}

export interface Trial {
  files: Buffer[]
  /** Of the week's runs. */
  truths: Map<string, Truth>
}

export function makeTrial({ family, seed, teams, history, clean, planted, bloat }: TrialOptions): Trial {
  const random = new Random(seed)
  const week = Date.parse(TRIAL_WEEK.from)
  const recording: Recording = { spans: [], lines: [] }
  const trial: Trial = { files: [], truths: new Map() }
  let runs = 0
  for (const team of teamsOf(family, teams, random)) {
    // A span that sums an agent's calls does not show which of them were thrown away.
    const kinds = WASTE_KINDS.filter((kind) => kind !== 'retries' || team.style !== 'summed')
    const plan = [
      ...Array<undefined>(history + clean).fill(undefined),
      ...kinds.flatMap((kind) => Array<WasteKind>(planted).fill(kind)),
    ]
    for (const [index, kind] of plan.entries()) {
      const [id, runSeed] = [`run-${seed}-${runs++}`, random.below(2 ** 24) * 2]
      const size = bloat[0] + random.fraction() * (bloat[1] - bloat[0])
      const run = play(team, runSeed, kind && { kind, size })
      const day = index < history ? -1 - random.below(28) : random.below(7)
      record(recording, run, { team, id, startMs: week + day * DAY_MS + random.below(DAY_MS) })
      if (index >= history)
        trial.truths.set(id, {
          kind: kind ?? 'clean',
          style: team.style,
          wasted: costOf(run) - costOf(play(team, runSeed)),
        })
    }
    if (recording.spans.length > 0) trial.files.push(encodeProtobuf(recording.spans.splice(0)))
    if (recording.lines.length > 0) trial.files.push(Buffer.from(recording.lines.splice(0).join('\n')))
  }
  return trial
}

export interface Score {
  runs: number
  /** With a finding of any kind, and of the kind that was planted. */
  flagged: number
  named: number
  estimated: number
  wasted: number
}

/** Adds to the scores by kind, and by kind and style. */
export function score(
  { truths }: Trial,
  findings: readonly Finding[],
  scores = new Map<string, Score>(),
): Map<string, Score> {
  const byRun = new Map<string, Finding[]>()
  for (const finding of findings) byRun.set(finding.run, [...(byRun.get(finding.run) ?? []), finding])
  for (const [run, { kind, style, wasted }] of truths) {
    const found = byRun.get(run) ?? []
    for (const key of [kind, `${kind} (${style})`]) {
      const sums = scores.get(key) ?? { runs: 0, flagged: 0, named: 0, estimated: 0, wasted: 0 }
      scores.set(key, sums)
      sums.runs++
      sums.flagged += Number(found.length > 0)
      sums.named += Number(found.some((finding) => finding.kind === kind))
      sums.estimated += found.reduce((sum, finding) => sum + Number(finding.wasted_usd), 0)
      sums.wasted += wasted
    }
  }
  return scores
}
