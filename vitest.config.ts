import { availableParallelism } from 'node:os'
import { defineConfig } from 'vitest/config'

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
    env: { UV_THREADPOOL_SIZE: '16' },
  },
}))
