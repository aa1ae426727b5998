import { availableParallelism } from 'node:os'
import { defineConfig } from 'vitest/config'

const QUICK = {
  include: ['test/**/*.test.ts'],
  exclude: ['test/faults/**'],
  // Tests spend much of their time waiting for ClickHouse, so one more than the cores keeps those busy.
  maxWorkers: Math.min(8, availableParallelism() + 1),
  isolate: false,
  globalSetup: 'test/support/whole-run.ts',
  setupFiles: 'test/support/each-file.ts',
  testTimeout: 300_000,
}

/** The slow fault tests run apart, and on a real disk: npm run test:faults */
const FAULTS = { include: ['test/faults/*.test.ts'], fileParallelism: false, testTimeout: 1_200_000 }

export default defineConfig(({ mode }) => ({
  test: {
    ...(mode === 'faults' ? FAULTS : QUICK),
    // chdb crashes inside worker threads.
    pool: 'forks',
    hookTimeout: 300_000,
    // The default second is too little on a busy machine.
    expect: { poll: { timeout: 30_000 } },
    env: { UV_THREADPOOL_SIZE: '16' },
  },
}))
