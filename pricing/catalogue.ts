import { z } from 'zod'
import { messageOf, UserError } from '../config/errors.ts'
import { type Provider, providersSchema } from './catalogue-schema.ts'
import { MAX_CATALOGUE_MB } from './catalogue-source.ts'
import { bundledCatalogueFingerprint, digest } from './fingerprint.ts'

/** List prices, in the format of the genai-prices project. */
export interface Catalogue {
  providers: Provider[]
  /** YYYY-MM-DD. */
  publishedOn: string
  /** 'bundled', or the file or URL it came from. */
  source: string
  fingerprint: string
}

export const BUNDLED_PUBLISHED_ON = '2026-10-15'

export async function bundledCatalogue(): Promise<Catalogue> {
  // Nothing here calls updatePrices, so this is the data inside the package, with no request.
  const { waitForUpdate } = await import('@pydantic/genai-prices')
  const providers = (await waitForUpdate()) ?? []
  return { providers, publishedOn: BUNDLED_PUBLISHED_ON, source: 'bundled', fingerprint: bundledCatalogueFingerprint() }
}

/** The format has no date of its own: it is dated by the last check of a rate that its comments record, else today. */
export function parseCatalogue(text: string, source: string): Catalogue {
  const providers = readProviders(text, source)
  const checks = providers
    .flatMap(({ models }) => models)
    .flatMap((entry) => [...(entry.price_comments ?? '').matchAll(/(?:verified|checked)(?: on)? (\d{4}-\d\d-\d\d)/gi)])
    .map(([, day]) => day)
  const publishedOn = checks.sort().at(-1) ?? new Date().toISOString().slice(0, 10)
  return { providers, publishedOn, source, fingerprint: digest(providers) }
}

function readProviders(text: string, source: string): Provider[] {
  const refusal = (cause: string): UserError =>
    new UserError(`${source} is not a price catalogue: ${cause}. Give the data.json of pydantic/genai-prices.`)
  if (text.length > MAX_CATALOGUE_MB * 1e6) throw refusal(`it is over the limit of ${MAX_CATALOGUE_MB} MB`)
  try {
    return providersSchema.parse(JSON.parse(text.trim()))
  } catch (error) {
    const issue = error instanceof z.ZodError ? error.issues[0] : undefined
    if (!issue) throw refusal(`it cannot be read as JSON (${JSON.stringify(messageOf(error)).slice(1, -1)})`)
    throw refusal(issue.path.length > 0 ? `at ${z.core.toDotPath(issue.path)}, ${issue.message}` : issue.message)
  }
}
