// Bundles the command and the UI into dist/.
import { chmodSync, copyFileSync, rmSync } from 'node:fs'
import { build } from 'vite'

// Loading these file by file would nearly double the time that a command takes.
const BUNDLED_LIBRARIES = ['kysely', 'zod', 'hono', /^@hono\/zod-/, '@asteasolutions/zod-to-openapi', 'openapi3-ts']

rmSync('dist', { recursive: true, force: true })
await build({
  configFile: false,
  logLevel: 'warn',
  ssr: { noExternal: BUNDLED_LIBRARIES },
  build: {
    ssr: true,
    rolldownOptions: { input: ['cli/main.ts', 'ingest/log/encoder-entry.ts'] },
    outDir: 'dist/cli',
    assetsDir: 'chunks',
    target: 'node20',
    license: { fileName: 'licenses.md' },
  },
})
copyFileSync('cli/bin.cjs', 'dist/cli/bin.cjs')
chmodSync('dist/cli/bin.cjs', 0o755)
await build({ root: 'ui', logLevel: 'warn' })
