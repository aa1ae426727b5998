import { once } from 'node:events'
import { createServer, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { createClient } from '../../cli/client.ts'
import { withStopwatch } from '../../cli/output/progress.ts'
import { MINUTE_MS } from '../../schema/calendar.ts'

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] }))
afterEach(() => {
  vi.useRealTimers()
  vi.restoreAllMocks()
})

function watchStderr() {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true)
  return () => write.mock.calls.map(([text]) => text).join('')
}

test('a long job shows its time and its bytes, and passes them on whole', async () => {
  const shown = watchStderr()
  async function* slowly() {
    await vi.advanceTimersByTimeAsync(6_000)
    yield Buffer.alloc(2_500_000)
    await vi.advanceTimersByTimeAsync(5_000)
    yield Buffer.alloc(1)
  }
  const passed = await withStopwatch('Exporting', async (tally) => {
    let bytes = 0
    for await (const chunk of tally(slowly())) bytes += chunk.length
    return bytes
  })
  expect(passed).toBe(2_500_001)
  expect(shown()).toMatch(/Exporting: 5 s\n.*Exporting: 10 s, 2 MB\n/s)
  expect(vi.getTimerCount()).toBe(0)
})

test('a short job shows nothing, and leaves no timer when it fails', async () => {
  const shown = watchStderr()
  await expect(withStopwatch('Closing', () => Promise.reject(new Error('refused')))).rejects.toThrow('refused')
  expect([shown(), vi.getTimerCount()]).toEqual(['', 0])
})

test('a command waits for a server that works for twenty minutes before it answers', async () => {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const api = createClient(`http://127.0.0.1:${(server.address() as AddressInfo).port}`, undefined)
  const answer = api.periods.$get().then((response) => response.json(), String)
  const [, response] = (await once(server, 'request')) as [unknown, ServerResponse]
  await vi.advanceTimersByTimeAsync(20 * MINUTE_MS)
  response.writeHead(200, { Connection: 'close' }).end('{"periods":[]}')
  expect(await answer).toEqual({ periods: [] })
  server.close()
})
