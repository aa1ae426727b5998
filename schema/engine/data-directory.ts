import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Session } from 'chdb'
import { messageOf, UserError } from '../../config/errors.ts'
import { lockDirectory } from './directory-lock.ts'

export interface HeldDirectory {
  /** The engine's own folder, for further sessions. */
  path: string
  session: Session
  release(): void
}

const MIB = 2 ** 20

/** The defaults are sized for a server with the machine to itself and allow 5 GiB a cache. */
const ENGINE_ARGUMENTS = Object.entries({
  mark_cache_size: 48 * MIB,
  index_mark_cache_size: 16 * MIB,
  primary_index_cache_size: 32 * MIB,
  query_condition_cache_size: 8 * MIB,
  compiled_expression_cache_size: 16 * MIB,
}).map(([name, bytes]) => `--${name}=${bytes}`)

/** Starts the engine on a data directory. Fails as `busy` while another process has it. */
export async function holdDirectory(directory: string): Promise<HeldDirectory> {
  const path = join(directory, 'clickhouse')
  const cannotOpen = (error: unknown): UserError =>
    new UserError(`Cannot open the data directory ${directory}: ${messageOf(error)}`, 'unavailable')
  const busy = new UserError(`Another spanledger process is using ${directory}. Try again when it has ended.`, 'busy')

  try {
    makePrivate(directory, path)
  } catch (error) {
    throw cannotOpen(error)
  }
  const unlock = await lockDirectory(path)
  if (unlock === null) throw busy
  try {
    const session = new Session(path, { connectionArgs: ENGINE_ARGUMENTS })
    const release = (): void => {
      session.close()
      unlock()
    }
    return { path, session, release }
  } catch (error) {
    unlock()
    throw isHeldElsewhere(path) ? busy : cannotOpen(error)
  }
}

function makePrivate(directory: string, path: string): void {
  mkdirSync(directory, { recursive: true })
  // A folder that holds other things, such as a home directory, keeps its mode. So does a volume that is not ours.
  if (readdirSync(directory).length === 0) {
    try {
      chmodSync(directory, 0o700)
    } catch {}
  }
  mkdirSync(path, { recursive: true, mode: 0o700 })
}

/** Once it has its lock, the engine writes its own process id here, and it removes the file when it fails. */
function isHeldElsewhere(path: string): boolean {
  const status = join(path, 'status')
  return existsSync(status) && readFileSync(status, 'utf8').startsWith('PID: ')
}
