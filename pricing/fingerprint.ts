import { hash } from 'node:crypto'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import type { Settings } from '../config/settings.ts'

/** Raise it whenever the code in this folder would name or price some call differently: history is then re-settled. */
export const PRICING_RULES_VERSION = 1

const BUNDLED = 'genai-prices@'

export function digest(value: unknown): string {
  return hash('sha256', JSON.stringify(value)).slice(0, 16)
}

/** Reads the package's version without loading its data. */
export function bundledCatalogueFingerprint(): string {
  const require = createRequire(import.meta.url)
  const manifest = require(join(require.resolve('@pydantic/genai-prices'), '../../package.json'))
  return BUNDLED + manifest.version
}

/** Whether the catalogue came with this or any other version of the package. */
export function isBundled(catalogueFingerprint: string): boolean {
  return catalogueFingerprint.startsWith(BUNDLED)
}

export function priceBookFingerprint({ prices, aliases, tools }: Settings, catalogueFingerprint: string): string {
  return digest([PRICING_RULES_VERSION, catalogueFingerprint, prices, aliases, tools])
}
