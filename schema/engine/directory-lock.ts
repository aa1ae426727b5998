import { once } from 'node:events'
import { rmSync, statSync } from 'node:fs'
import { connect, createServer, type Server } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

const held = new Map<string, { server: Promise<Server | null>; users: number }>()

/**
 * Returns the function that unlocks, or `null` while another process has the directory.
 *
 * The engine has a lock of its own, which is what keeps the data safe, but it prints to stderr when it is refused.
 * This one is a listening socket, so it too ends with its process however that ends.
 */
export async function lockDirectory(path: string): Promise<(() => void) | null> {
  const { dev, ino } = statSync(path, { bigint: true })
  const name = `spanledger-${dev}-${ino}`
  const lock = held.get(name) ?? { server: listenAlone(name), users: 0 }
  held.set(name, lock)
  lock.users++
  const server = await lock.server
  const unlock = (): void => {
    if (--lock.users > 0) return
    held.delete(name)
    server?.close()
  }
  if (server !== null) return unlock
  unlock()
  return null
}

async function listenAlone(name: string): Promise<Server | null> {
  const address = process.platform === 'linux' ? `\0${name}` : join(tmpdir(), name)
  if (await answers(address)) return null
  // Outside Linux the socket is a file, which a killed holder leaves behind.
  if (process.platform !== 'linux') rmSync(address, { force: true })
  const server = createServer((socket) => socket.destroy()).unref()
  try {
    await once(server.listen(address), 'listening')
  } catch (error) {
    // Where sockets are not allowed, the engine's own lock is enough.
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return null
  }
  return server
}

function answers(address: string): Promise<boolean> {
  const socket = connect(address)
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy())
}
