import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect } from 'vitest'
import { Random } from '../../demo/random.ts'
import { kill } from '../support/clickhouse.ts'
import { deliver, launch, type Served, scratchPath, serve } from './processes.ts'
import { MONTH, traffic, until } from './traffic.ts'

const SPANS_PER_KILL = 4_000
/** Taken in turn rather than drawn, so that six kills reach them all. */
const MOMENTS = ['ingest', 'settling', 'replay', 'rollup', 'ingest']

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
  const fifth = Math.round(kills / 5)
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
    const moment = MOMENTS[(busyKills - left) % MOMENTS.length]
    if (moment !== 'ingest') await sending
    if (moment === 'replay') await post(server, '/rebuild')
    if (moment === 'rollup') await untilRollingUp(server)
    await sleep(random.below(moment === 'rollup' ? 100 : 400))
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
    const acknowledged = (await closing)?.ok
    if (acknowledged) closeMs = Math.ceil(closeMs / 2)
    server = await serve('--data', data)
    const { status, total, lines } = await statement()
    expect({ total, lines }).toEqual({ total: draft.total, lines: draft.lines })
    expect(status).toBeOneOf(acknowledged ? ['closed'] : ['open', 'closed'])
    if (status === 'closed') await reopen()
  }
  expect((await post(server, `/periods/${MONTH}/close`))?.ok).toBe(true)
  await kill(server.child)
  server = await serve('--data', data)
  expect(await statement()).toMatchObject({ status: 'closed', total: draft.total, lines: draft.lines })
  await reopen()

  await until(async () => (await server.get('/status')).stale_days === 0)
  expectIn(await server.settledReport())
  await kill(server.child)
}

/** Until a rollup has written the first of its tables, and no day points at it yet; or until none is left to write. */
async function untilRollingUp(server: Served): Promise<void> {
  await server.settledReport()
  const query = `SELECT (SELECT max(version) FROM daily_rollup) > max(version) OR countIf(state = 'stale') = 0 AS begun
    FROM days`
  await until(async () => (await (await post(server, '/sql', { query }))?.json())?.rows[0].begun, 90_000, 30)
}

function tablesIn(data: string): number {
  try {
    return readdirSync(join(data, 'clickhouse', 'metadata', 'spanledger')).length
  } catch {
    return 0
  }
}
