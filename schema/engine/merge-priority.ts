import { readdir, readFile } from 'node:fs/promises'
import { constants, setPriority } from 'node:os'

const THREADS = '/proc/self/task'

/**
 * Lets ingest and reports have the cores before the embedded engine's merges, which can wait. ClickHouse's own setting
 * for this needs a capability that users lack. Only Linux has a priority for each thread.
 */
export async function lowerMergePriority(): Promise<void> {
  if (process.platform !== 'linux') return
  const lower = async (thread: string): Promise<void> => {
    const name = await readFile(`${THREADS}/${thread}/comm`, 'utf8')
    if (name.startsWith('MergeMutate')) setPriority(Number(thread), constants.priority.PRIORITY_BELOW_NORMAL)
  }
  // A thread can end while it is being looked at.
  await Promise.allSettled((await readdir(THREADS)).map(lower))
}
