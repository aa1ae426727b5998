import { randomInt, randomUUID } from 'node:crypto'
import { availableParallelism, cpus, totalmem } from 'node:os'
import { Command, Option } from 'commander'
import { benchGrowth, loadHistory } from './history.ts'
import { benchFreshness, benchImport, benchIngest } from './ingest.ts'
import { benchInterfaces, benchUnderLoad } from './interfaces.ts'
import { benchOperations } from './operations.ts'
import { scratchDirectory } from './processes.ts'
import { benchReports } from './reports.ts'

const PARTS = ['ingest', 'import', 'freshness', 'reports', 'interfaces', 'operations', 'load', 'growth'] as const
type Part = (typeof PARTS)[number]

const SIZES = {
  quick: { ingest: 600_000, import: 400_000, seconds: 10, history: 2_000_000, week: 200_000 },
  full: { ingest: 3_000_000, import: 6_500_000, seconds: 30, history: 20_000_000, week: 1_000_000 },
}

const options = new Command('npm run bench --')
  .description('Measures spanledger beside two baselines, and checks its totals against the generator in every part.')
  .addOption(new Option('--only <parts...>', 'the parts to run').choices(PARTS).default(['ingest', 'reports']))
  .option('--all', 'run every part')
  .option('--full', 'use 20M spans of history and a 5 GB import')
  .option('--tenants <count>', 'tenants in the history', Number, 10_000)
  .option('--seed <number>', 'the seed of the workloads (default: a new one)', Number)
  .option('--keep <dir>', 'keep the loaded history here, and use it again next time')
  .option('--clickhouse <url>', 'a ClickHouse server to use instead of the embedded engine; databases are left on it')
  .parse()
  .opts<{ only: Part[]; all?: true; full?: true; tenants: number; seed?: number; keep?: string; clickhouse?: string }>()

const sizes = options.full ? SIZES.full : SIZES.quick
const seed = options.seed ?? randomInt(1_000_000)
const wants = (...parts: Part[]): boolean => options.all ?? parts.some((part) => options.only.includes(part))

function newTarget(directory = scratchDirectory()): [flag: string, value: string] {
  if (options.clickhouse === undefined) return ['--data', directory]
  return ['--clickhouse', new URL(`/bench_${randomUUID().slice(0, 8)}`, options.clickhouse).href]
}

console.log(
  `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}, seed ${seed}`,
)
const setup = { seed, newTarget }
const topRate = wants('ingest', 'load') ? await benchIngest(setup, sizes.ingest) : 0
if (wants('import')) await benchImport(setup, sizes.import)
if (wants('freshness')) await benchFreshness(setup, sizes.seconds)
if (wants('reports', 'interfaces', 'operations', 'load')) {
  const directory = options.keep ?? scratchDirectory()
  const target = newTarget(directory)
  const location = options.clickhouse === undefined ? { dataDirectory: directory } : { clickhouseUrl: target[1] }
  const history = await loadHistory(seed, { spans: sizes.history, tenants: options.tenants }, target, directory)
  const baselineMs = wants('reports', 'interfaces') ? await benchReports(history, target, location) : 0
  if (wants('interfaces')) await benchInterfaces(history, target, baselineMs)
  if (wants('operations')) await benchOperations(setup, history, target)
  if (wants('load')) await benchUnderLoad(seed, target, topRate)
}
if (wants('growth')) await benchGrowth(setup, sizes.week, sizes.ingest)
process.exit(0)
