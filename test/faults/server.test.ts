import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync, writeFileSync } from 'node:fs'
import { type AddressInfo, connect } from 'node:net'
import { Readable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { createServer } from 'node:tls'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { createApp } from '../../api/app.ts'
import { openLedger } from '../../api/ledger.ts'
import { encodeProtobuf } from '../../demo/otlp.ts'
import { importFile } from '../../ingest/import.ts'
import { openWarehouse } from '../../schema/warehouse.ts'
import { deliver, run, scratchPath, serve } from '../operations/processes.ts'
import { call, exportRequest, traffic, until } from '../operations/traffic.ts'
import { type ClickHouseServer, kill, LIMITED, startClickHouse, urlOf } from '../support/clickhouse.ts'
import { refusingPort } from '../support/ports.ts'

let clickhouse: ClickHouseServer
beforeAll(async () => {
  clickhouse = await startClickHouse()
})
afterAll(() => clickhouse.remove())

const on = (database: string): string[] => ['--clickhouse', urlOf(clickhouse.origin, database)]

test('a refusal names its cause and never the password', async () => {
  const failureAt = (clickhouseUrl: string, cluster?: string) =>
    openWarehouse({ clickhouseUrl }, cluster).then(
      ({ engine }) => engine.close(),
      (error) => error.message,
    )
  const stranger = { user: 'ledger', password: 'wrong-secret' }
  const refusals = [
    [await failureAt(urlOf(clickhouse.origin, 'a', stranger)), /refused the user "ledger"/],
    [await failureAt(urlOf(`http://127.0.0.1:${await refusingPort()}`, 'a', stranger)), /Cannot reach ClickHouse at/],
    [await failureAt(urlOf(clickhouse.origin, 'granted', LIMITED)), /may not create it.*CREATE DATABASE/],
    [await failureAt('http://ledger:wrong/secret@127.0.0.1:1'), /Percent-encode/],
    [await failureAt(urlOf(clickhouse.origin, 'a'), 'nowhere'), /knows no cluster "nowhere"/],
  ]
  for (const [message, cause] of refusals) {
    expect(message).toMatch(cause)
    expect(message).not.toMatch(/secret/)
  }
})

test('a user with one database works over TLS with a private CA, and a command settles by itself', async () => {
  const [key, cert, file] = ['key.pem', 'cert.pem', 'spans.pb'].map(scratchPath)
  const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1'
  execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' })
  const proxy = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (client) => {
    const upstream = connect(Number(new URL(clickhouse.origin).port), '127.0.0.1').on('error', () => client.destroy())
    client
      .on('error', () => upstream.destroy())
      .pipe(upstream)
      .pipe(client)
  }).unref()
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  await clickhouse.sql('CREATE DATABASE granted')
  const target = ['--clickhouse', `https://${LIMITED.user}@127.0.0.1:${(proxy.address() as AddressInfo).port}/granted`]
  const env = { CLICKHOUSE_PASSWORD: LIMITED.password, NODE_EXTRA_CA_CERTS: cert }
  const sent = traffic(1_000)
  writeFileSync(file, sent.file)

  expect((await run(['status', ...target])).stderr).toMatch(/NODE_EXTRA_CA_CERTS/)
  expect(await run(['import', file, ...target], env)).toMatchObject({ code: 0, stderr: '' })
  expect(await run(['backup', scratchPath('granted.tar'), ...target], env)).toMatchObject({ code: 0, stderr: '' })
  const { stdout } = await run(['report', '--period', 'all', '--by', 'tenant', '--format', 'json', ...target], env)
  sent.expectIn(JSON.parse(stdout))
  proxy.close()
})

test('three processes start together, one settles, and the standby takes over when it is killed', async () => {
  const { bodies, expectIn } = traffic(12_000)
  const [a, b, receiver] = await Promise.all([
    serve(...on('fleet')),
    serve(...on('fleet')),
    serve(...on('fleet'), '--role', 'receiver'),
  ])
  const states = () => Promise.all([a, b].map(async ({ get }) => (await get('/status')).worker))
  await until(async () => (await states()).includes('settling'))
  const before = await states()
  expect(before.toSorted()).toEqual(['settling', 'standing_by'])
  const [leader, standby] = before[0] === 'settling' ? [a, b] : [b, a]
  let turn = 0
  const toAny = (body: Uint8Array) => [a, b, receiver][turn++ % 3].send(body)
  await deliver(bodies.splice(0, 8), toAny)

  const file = scratchPath('more.pb')
  writeFileSync(file, bodies.shift() as Buffer)
  expect(await run(['import', file, ...on('fleet')])).toMatchObject({ code: 0 })
  expect(await states()).toEqual(before)

  await Promise.all([deliver(bodies, toAny), sleep(100).then(() => kill(leader.child))])
  expectIn(await receiver.settledReport())
  expect((await standby.get('/status')).worker).toBe('settling')

  writeFileSync(scratchPath('tokyo.yaml'), 'timezone: Asia/Tokyo')
  expect(await run(['status', '--config', scratchPath('tokyo.yaml'), ...on('fleet')])).toMatchObject({ code: 0 })
  await until(async () => (await receiver.get('/status')).timezone === 'Asia/Tokyo')
  expectIn(await receiver.settledReport())
  await Promise.all([kill(standby.child), kill(receiver.child)])
})

test.each(['trace_index', 'day_pointers', 'step_rows', 'batch_queue'])(
  'a leader that is paused on its way to %s changes nothing when it wakes',
  async (table) => {
    const location = { clickhouseUrl: urlOf(clickhouse.origin, `paused_${table}`) }
    const receiver = await openLedger({ location, role: 'receiver' })
    const send = (...spans) => importFile(receiver.pipeline.receiver, Readable.from([encodeProtobuf(spans)]))
    const old = await openLedger({ location })
    await until(() => old.pipeline.worker?.active)

    // Past every check, with the write not yet sent, and renewing no more.
    const { engine } = old.warehouse
    const { insertTsv, insertBlock, command } = engine
    let wake: (() => void) | undefined
    engine.command = (...statement) => (wake ? Promise.reject(new Error('paused')) : command(...statement))
    const pausing =
      (insert) =>
      async (into, ...rest) => {
        if (into === table && !wake) await new Promise<void>((resolve) => (wake = resolve))
        return insert(into, ...rest)
      }
    Object.assign(engine, { insertTsv: pausing(insertTsv), insertBlock: pausing(insertBlock) })
    await send(call('call', { parentId: 'root' }))
    await until(() => wake)
    await clickhouse.sql(
      `INSERT INTO paused_${table}.leases SELECT job, term, holder, 1e9, now() FROM paused_${table}.leases`,
    )

    const successor = await openLedger({ location })
    await send({ spanId: 'root', attributes: { tenant_id: 'acme' } })
    await successor.pipeline.settled()
    engine.command = command
    wake?.()
    await until(() => !old.pipeline.worker?.active)
    const rows = async () =>
      (await (await createApp(receiver, 'process').request('/api/v1/cost?period=all&by=tenant')).json()).rows
    expect(await rows()).toMatchObject([{ tenant: 'acme', calls: 1, cost_usd: '0.0028' }])
    await old.close()
    await successor.close(true)
    expect(await rows()).toMatchObject([{ tenant: 'acme', calls: 1, cost_usd: '0.0028' }])
    await receiver.close()
  },
)

test('while ClickHouse is down senders are told to retry, and all recovers when it is back', async () => {
  const { bodies, expectIn } = traffic(20_000)
  const server = await serve(...on('restarted'))
  const [first] = bodies
  const sending = deliver(bodies, server.send, { senders: 2 })
  for (const left of [30, 12]) {
    await until(() => bodies.length <= left, 120_000, 2)
    await clickhouse.kill()
    const refused = await fetch(`${server.url}/v1/traces`, exportRequest(first))
    expect([refused.status, refused.headers.get('retry-after')]).toEqual([503, '1'])
    expect((await fetch(`${server.url}/readyz`)).status).toBe(503)
    await clickhouse.start()
  }
  await sending
  expectIn(await server.settledReport())
  expect(server.output.stderr).not.toMatch(/p(@|%40)ss/)
})
