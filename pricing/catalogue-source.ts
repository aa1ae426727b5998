import { createReadStream } from 'node:fs'
import { basename } from 'node:path'
import { messageOf, UserError } from '../config/errors.ts'

export const UPSTREAM_URL = 'https://raw.githubusercontent.com/pydantic/genai-prices/main/prices/new_data/v2/data.json'
export const MAX_CATALOGUE_MB = 30
const TIMEOUT_SECONDS = 60

/** A catalogue's bytes from a URL or a file, and a name for it that every viewer may see. */
export async function readCatalogue(location: string): Promise<{ bytes: Buffer; source: string }> {
  const url = /^https?:\/\//i.test(location) && URL.canParse(location) ? new URL(location) : null
  // A query may hold a token.
  const source = url ? url.origin + url.pathname : basename(location)
  if (url?.username || url?.password)
    throw new UserError(`Download ${source} yourself and give the file: a URL cannot hold a password.`)
  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000)
  try {
    const chunks: Uint8Array[] = []
    let size = 0
    for await (const chunk of url ? await download(url, signal) : createReadStream(location, { signal })) {
      size += chunk.length
      if (size > MAX_CATALOGUE_MB * 1e6) throw new Error(`it is over the limit of ${MAX_CATALOGUE_MB} MB`)
      chunks.push(chunk)
    }
    return { bytes: Buffer.concat(chunks), source }
  } catch (error) {
    const cause = signal.aborted
      ? `it took over ${TIMEOUT_SECONDS} seconds`
      : messageOf((error as Error).cause ?? error)
    throw new UserError(
      `Cannot read ${url ? source : location}: ${cause}. Give the data.json of pydantic/genai-prices, as a URL or a file.`,
    )
  }
}

async function download(url: URL, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
  const response = await fetch(url, { signal })
  if (response.ok && response.body) return response.body
  await response.body?.cancel()
  throw new Error(`the server answered ${response.status}`)
}
