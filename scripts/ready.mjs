// Lets `npm start` and `npm test` work in a fresh clone: installs and builds whatever is missing or out of date.
import { execSync } from 'node:child_process'
import { readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0
const run = (command) => execSync(command, { stdio: ['ignore', 2, 2] })

const folders = [...JSON.parse(readFileSync('tsconfig.json', 'utf8')).include, 'ui']
const sources = folders.flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))

// `npm ci` also builds.
if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) run('npm ci --include=dev')
else if (sources.some((source) => changedAt(source) > changedAt('dist/ui/index.html'))) run('npm run build')
