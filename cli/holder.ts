import { readFile, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'

/** How to reach the server that holds a data directory, since no second process can open it. */
export interface Holder {
  url: string
  /** Tells it from another server that has taken its port since. */
  instance: string
  /** Makes whoever can read the file an admin, for as long as this server runs. */
  key: string
}

const fileIn = (dataDirectory: string): string => join(dataDirectory, 'server.json')

/** Returns the function that withdraws the announcement. */
export async function announce(dataDirectory: string, holder: Holder): Promise<() => Promise<void>> {
  // The mode holds only for a new file.
  await rm(fileIn(dataDirectory), { force: true })
  await writeFile(fileIn(dataDirectory), JSON.stringify(holder), { mode: 0o600, flag: 'wx' })
  return () => rm(fileIn(dataDirectory), { force: true })
}

export async function findHolder(dataDirectory: string): Promise<Holder | null> {
  try {
    const holder: Holder = JSON.parse(await readFile(fileIn(dataDirectory), 'utf8'))
    const health = await fetch(`${holder.url}/healthz`, { signal: AbortSignal.timeout(10_000) })
    return ((await health.json()) as Partial<Holder>).instance === holder.instance ? holder : null
  } catch {
    // No file, or one that a killed server left behind.
    return null
  }
}
