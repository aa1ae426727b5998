import { type ChildProcess, execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { packagePath } from '../config/package.ts'

export interface Served {
  url: string
  /** The most memory that it has held so far. */
  peakMegabytes(): number
  stop(): Promise<void>
}

const BIN = packagePath('dist', 'cli', 'bin.cjs')
const scratch = mkdtempSync(join(tmpdir(), 'spanledger-bench-'))
const running = new Set<ChildProcess>()

process.on('exit', () => {
  for (const child of running) child.kill('SIGKILL')
  rmSync(scratch, { recursive: true, force: true })
})

export function scratchDirectory(): string {
  return mkdtempSync(join(scratch, 'run-'))
}

/** `target` is `--data DIR` or `--clickhouse URL`. */
export function serveSpanledger(target: string[]): Promise<Served> {
  return serve(BIN, ['serve', '--port', '0', ...target])
}

export function serveIngestBaseline(): Promise<Served> {
  return serve(process.execPath, [
    '--import',
    'tsx',
    packagePath('bench', 'baselines', 'ingest.ts'),
    scratchDirectory(),
  ])
}

async function serve(program: string, programArguments: string[]): Promise<Served> {
  const child = spawn(program, programArguments, { stdio: ['ignore', 'pipe', 'pipe'] })
  running.add(child)
  const exited = once(child, 'exit')
  const url = await new Promise<string>((resolve, reject) => {
    let output = ''
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (text: Buffer) => {
        output += text
        const [found] = /http:\/\/127\.0\.0\.1:\d+/.exec(output) ?? []
        if (found) resolve(found)
      })
    }
    exited.then(() => reject(new Error(`The server ended: ${output}`)))
  })
  return {
    url,
    peakMegabytes: (): number => peakMegabytes(child),
    async stop(): Promise<void> {
      child.kill('SIGTERM')
      await exited
      running.delete(child)
    },
  }
}

function peakMegabytes({ pid }: ChildProcess): number {
  try {
    return Math.round(Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024)
  } catch {
    // Only Linux tells, and only while the process lives.
    return Number.NaN
  }
}

/** Runs the CLI to its end. `took` is in milliseconds, and `peak` in megabytes. */
export async function runCli(...cliArguments: string[]): Promise<{ stdout: string; took: number; peak: number }> {
  const began = performance.now()
  const run = promisify(execFile)(BIN, cliArguments, { maxBuffer: 2 ** 29 })
  let peak = 0
  const sampler = setInterval(() => {
    peak = peakMegabytes(run.child) || peak
  }, 100)
  const { stdout } = await run.finally(() => clearInterval(sampler))
  return { stdout, took: performance.now() - began, peak }
}
