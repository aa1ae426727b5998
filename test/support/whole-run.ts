import { mkdtempSync, rmSync, statfsSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

const IN_MEMORY = '/dev/shm'

/** Gives the run a temporary folder of its own, and removes it whatever the tests have left there. */
export default function setUp(): () => void {
  const folder = mkdtempSync(join(quickestPlace(), 'tests-'))
  process.env.TMPDIR = folder
  return () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
}

/** Every insert is synced, which costs nothing in memory. No test can tell, short of a power cut. */
function quickestPlace(): string {
  try {
    const { bavail, bsize } = statfsSync(IN_MEMORY)
    if (bavail * bsize > 2 * 2 ** 30) return IN_MEMORY
  } catch {
    // Only Linux has it.
  }
  return tmpdir()
}
