import { statfsSync } from 'node:fs'
import { availableParallelism, tmpdir } from 'node:os'
import { defineConfig } from 'vitest/config'

const IN_MEMORY = '/dev/shm'

/** Every insert is synced, which costs nothing in memory. No test can tell, short of a power cut. */
function quickestTmpdir(): string {
  try {
    const { bavail, bsize } = statfsSync(IN_MEMORY)
    if (bavail * bsize > 2 * 2 ** 30) return IN_MEMORY
  } catch {
    // Only Linux has it.
  }
  return tmpdir()
}

// The slow fault tests run apart: npm run test:faults
export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === 'faults' ? 'test/faults/*.test.ts' : 'test/**/*.test.ts'],
    exclude: mode === 'faults' ? [] : ['test/faults/**'],
    fileParallelism: mode !== 'faults',
    // Tests spend much of their time waiting for ClickHouse, so one more than the cores keeps those busy.
    maxWorkers: Math.min(8, availableParallelism() + 1),
    // chdb crashes inside worker threads.
    pool: 'forks',
    testTimeout: mode === 'faults' ? 1_200_000 : 300_000,
    hookTimeout: 300_000,
    // The default second is too little on a busy machine.
    expect: { poll: { timeout: 30_000 } },
    env: { UV_THREADPOOL_SIZE: '16', TMPDIR: mode === 'faults' ? tmpdir() : quickestTmpdir() },
  },
}))
