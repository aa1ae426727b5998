import { once } from 'node:events'
import { type AddressInfo, connect, createServer } from 'node:net'

/** Below the ports that a system hands out by itself, which another test could be given at any moment. */
const OWN_PORTS = { first: 20_000, count: 12_000 }

// Each process starts at its own place.
let turn = process.pid * 16

/** A port that is free now, and stays so until a child process gets round to listening on it. */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = OWN_PORTS.first + (turn++ % OWN_PORTS.count)
    const server = createServer()
    try {
      await once(server.listen(port, '127.0.0.1'), 'listening')
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') continue
      throw error
    }
    await once(server.close(), 'close')
    return port
  }
}

/** A port that refuses connections and that nobody else can take: the near end of a connection of our own. */
export async function refusingPort(): Promise<number> {
  const server = createServer((socket) => socket.unref()).unref()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const socket = connect((server.address() as AddressInfo).port, '127.0.0.1')
  await once(socket, 'connect')
  return socket.unref().localPort as number
}
