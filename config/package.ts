import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'

const require = createRequire(import.meta.url)

export const VERSION: string = require('spanledger/package.json').version

/** A file that ships with the package, the same whether this runs from source or from `dist`. */
export function packagePath(...segments: string[]): string {
  return join(dirname(require.resolve('spanledger/package.json')), ...segments)
}
