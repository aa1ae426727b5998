import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { createApp } from '../api/app.ts'
import { openLedger } from '../api/ledger.ts'
import type { Finding } from '../queries/waste/findings.ts'
import type { WasteReport } from '../queries/waste/report.ts'
import type { WarehouseLocation } from '../schema/warehouse.ts'
import type { Family } from './waste/teams.ts'
import { makeTrial, type Score, score, TRIAL_WEEK, type Trial, type TrialOptions } from './waste/trial.ts'

/* Measures the detectors on synthetic runs: npx tsx bench/waste.ts [--family desk] [--seed 1] [--styles] */

const SCENARIOS: Record<string, Omit<TrialOptions, 'family' | 'seed'>> = {
  'four weeks of history': { teams: 24, history: 300, clean: 200, planted: 10, bloat: [1.8, 2.6] },
  'one file, no history': { teams: 36, history: 0, clean: 100, planted: 3, bloat: [1.8, 2.6] },
  'bloat near the noise': { teams: 12, history: 300, clean: 0, planted: 10, bloat: [1.4, 1.6] },
}

const { values } = parseArgs({
  options: {
    family: { type: 'string', default: 'coding' },
    seed: { type: 'string', default: '7331' },
    styles: { type: 'boolean', default: false },
  },
})

const percent = (part: number, whole: number): string => (whole === 0 ? '' : `${((100 * part) / whole).toFixed(1)}%`)

function rowOf({ runs, flagged, named, estimated, wasted }: Score): object {
  return {
    runs,
    flagged: percent(flagged, runs),
    'as its kind': percent(named, runs),
    'dollars found': percent(estimated, wasted),
  }
}

async function findingsIn({ files }: Trial, location: WarehouseLocation): Promise<Finding[]> {
  const ledger = await openLedger({ location })
  const app = createApp(ledger)
  const ask = async (path: string, init?: RequestInit): Promise<unknown> => {
    const response = await app.request(`/api/v1/${path}`, init)
    if (!response.ok) throw new Error(await response.text())
    return response.json()
  }
  try {
    for (const body of files) await ask('import?wait=false', { method: 'POST', body })
    await ledger.pipeline.settled()
    return ((await ask(`waste?${new URLSearchParams({ ...TRIAL_WEEK, limit: '100000' })}`)) as WasteReport).findings
  } finally {
    await ledger.close()
  }
}

const dataDirectory = mkdtempSync(join(tmpdir(), 'spanledger-waste-'))
try {
  for (const [index, [name, scenario]] of Object.entries(SCENARIOS).entries()) {
    const trial = makeTrial({ ...scenario, family: values.family as Family, seed: Number(values.seed) + index })
    const scores = score(trial, await findingsIn(trial, { dataDirectory, database: `scenario_${index}` }))
    const shown = [...scores].filter(([key]) => values.styles || !key.includes('(')).sort()
    console.log(name)
    console.table(Object.fromEntries(shown.map(([key, sums]) => [key, rowOf(sums)])))
  }
} finally {
  rmSync(dataDirectory, { recursive: true, force: true })
}
