// Compiles the server and bundles the UI into dist/.
import { execSync } from 'node:child_process'
import { chmodSync, rmSync } from 'node:fs'

rmSync('dist', { recursive: true, force: true })
execSync('npx tsc -p tsconfig.build.json && npx vite build ui --logLevel warn', { stdio: ['ignore', 2, 2] })
chmodSync('dist/cli/bin.cjs', 0o755)
