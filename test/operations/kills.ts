import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect } from 'vitest'
import { Random } from '../../demo/random.ts'
import { kill } from '../support/clickhouse.ts'
import { deliver, launch, type Served, scratchPath, serve } from './processes.ts'
import { MONTH, traffic, until } from './traffic.ts'

const SPANS_PER_KILL = 6_000

function post(server: Served, path: string, body = {}): Promise<Response | null> {
  const init = { method: 'POST', body: JSON.stringify(body), headers: { 'content-type': 'application/json' } }
  return fetch(`${server.url}/api/v1${path}`, init).catch(() => null)
}

/**
 * Kills the program with SIGKILL at seeded moments: a fifth of the kills while it creates its tables, a fifth
 * while it closes a month, and the rest while it takes spans, settles them, replays them or rolls days up.
 * Nothing that was acknowledged is ever sent again.
 */
export async function killRepeatedly(kills: number, seed: number): Promise<void> {
  const random = new Random(seed)
  const fifth = Math.ceil(kills / 5)
  const busyKills = kills - 2 * fifth
  const { bodies, expectIn } = traffic(busyKills * SPANS_PER_KILL, { seed })
  const data = scratchPath(`killed-${seed}`)

  for (let count = 0; count < fifth; count++) {
    const tables = () => tablesIn(data)
    const before = tables()
    const { child, output } = launch(['serve', '--port', '0', '--data', data])
    await until(() => tables() > before || output.stderr !== '', 90_000, 2)
    await sleep(random.below(15))
    await kill(child)
  }

  const unsent: Uint8Array[] = []
  for (let left = busyKills; left > 0; left--) {
    unsent.push(...bodies.splice(0, Math.ceil(bodies.length / left)))
    const server = await serve('--data', data)
    const sending = deliver(unsent, server.send, { goOn: () => !server.child.killed })
    const moment = random.pick(['ingest', 'ingest', 'settling', 'replay', 'rollup'])
    if (moment !== 'ingest') await sending
    if (moment === 'replay') await post(server, '/rebuild')
    if (moment === 'rollup') await server.settledReport()
    // A day is rolled up one to two seconds after its last change.
    await sleep(moment === 'rollup' ? 900 + random.below(600) : random.below(400))
    await kill(server.child)
    await sending
  }

  let server = await serve('--data', data)
  await deliver(unsent, server.send)
  expectIn(await server.settledReport())

  const statement = () => server.get(`/export?period=${MONTH}&format=json`)
  const draft = await statement()
  const reopen = async () =>
    expect((await post(server, `/periods/${MONTH}/reopen`, { reason: 'again' }))?.ok).toBe(true)
  let closeMs = 300
  for (let count = 0; count < fifth; count++) {
    const closing = post(server, `/periods/${MONTH}/close`)
    await sleep(random.below(closeMs))
    await kill(server.child)
    if ((await closing)?.ok) closeMs = Math.ceil(closeMs / 2)
    server = await serve('--data', data)
    const { status, total, lines } = await statement()
    expect({ total, lines }).toEqual({ total: draft.total, lines: draft.lines })
    if ((await closing)?.ok) expect(status).toBe('closed')
    if (status === 'closed') await reopen()
  }
  expect((await post(server, `/periods/${MONTH}/close`))?.ok).toBe(true)
  expect(await statement()).toMatchObject({ status: 'closed', total: draft.total, lines: draft.lines })
  await reopen()

  await until(async () => (await server.get('/status')).stale_days === 0)
  expectIn(await server.settledReport())
  await kill(server.child)
}

function tablesIn(data: string): number {
  try {
    return readdirSync(join(data, 'clickhouse', 'metadata', 'spanledger')).length
  } catch {
    return 0
  }
}
