import { setTimeout as sleep } from 'node:timers/promises'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Outbox } from '../../alerts/webhooks/outbox.ts'
import { listen } from '../../api/server.ts'
import { encodeProtobuf } from '../../demo/otlp.ts'
import { setClock } from '../support/clock.ts'
import { testLedger } from '../support/ledger.ts'
import { refusingPort } from '../support/ports.ts'
import { call, DAY, MINUTE, PRICES, receiver, run, watchOf } from './support.ts'

setClock()

const hooks = (...urls: string[]) => `${PRICES}alerts:\n  webhooks: [${urls.map((url) => `{ url: "${url}" }`)}]\n`

async function ledgerWith(settings: string) {
  const ledger = await testLedger(settings)
  onTestFinished(() => ledger.close())
  return ledger
}

test('a server delivers a live run, a few minutes late too, and lists imported history without sending it', async () => {
  const hook = await receiver()
  const ledger = await ledgerWith(`public_url: https://costs.example.com/\n${hooks(hook.url)}`)
  const server = await listen(ledger.ledger, '127.0.0.1', 0)
  onTestFinished(() => server.close())
  await ledger.send([...run('old', 30, Date.now() - DAY), ...run('earlier', 30, Date.now() - 20 * MINUTE)])
  await fetch(`${server.url}/v1/traces`, {
    method: 'POST',
    headers: { 'content-type': 'application/x-protobuf' },
    body: encodeProtobuf(run('late/退款 1', 30, Date.now() - 6 * MINUTE)),
  })

  const statuses = async () => (await ledger.get('/alerts')).alerts.map(({ run, status }: never) => [run, status])
  await expect.poll(statuses).toEqual([
    ['late/退款 1', 'delivered'],
    ['earlier', 'history'],
    ['old', 'history'],
  ])
  expect(hook.alerts()).toMatchObject([
    { rule: 'steps_per_run', value: '30', url: 'https://costs.example.com/runs/late%2F%E9%80%80%E6%AC%BE%201' },
  ])
})

test('after a restart, what was not delivered is sent and what was is not, whatever is replayed', async () => {
  let status = 404
  const [healthy, broken] = [await receiver(), await receiver((response) => response.writeHead(status).end())]
  const first = await testLedger(hooks(healthy.url, broken.url))
  await first.send(run('loop', 30, Date.now() - MINUTE))
  const watch = watchOf(first)
  await watch.turn()
  await expect.poll(() => healthy.requests.length + broken.requests.length).toBe(2)
  await watch.close()
  const list = await first.get('/alerts')
  expect(list).toMatchObject({
    alerts: [{ status: 'pending' }],
    webhooks: [{ failure: null }, { failure: 'The receiver answered 404. Check the URL and the format.' }],
  })
  expect(JSON.stringify(list)).not.toContain('s3cret')

  status = 200
  const second = await first.reopen()
  await second.post('/rebuild')
  await second.send(run('loop', 40, Date.now() - MINUTE))
  await watchOf(second).turn()
  await expect
    .poll(() => second.get('/alerts'))
    .toMatchObject({ alerts: [{ status: 'delivered' }], webhooks: [{ failure: null }, { failure: null }] })
  expect([healthy.requests.length, broken.requests.length]).toEqual([1, 2])
})

test('a passing failure is retried, while a receiver that hangs delays no other', async () => {
  const hanging = await receiver(() => undefined)
  const flaky = await receiver((response, count) => response.writeHead(count === 1 ? 503 : 200).end())
  const ledger = await ledgerWith(hooks(hanging.url, flaky.url))
  await ledger.send(run('loop', 30, Date.now()))
  await watchOf(ledger).turn()
  await expect.poll(() => flaky.requests.length).toBe(2)
  expect(flaky.requests[1]?.body).toEqual(flaky.requests[0]?.body)
  expect(hanging.requests).toHaveLength(1)
  hanging.close()
})

test('a storm is a message or two that count it all', async () => {
  const hook = await receiver()
  const budget = 'budgets: [{ name: Each, per_tenant: true, amount_usd: 1 }]'
  const ledger = await ledgerWith(`${hooks(hook.url)}  cost_per_run: 1\n${budget}`)
  const dear = (id: string) => call(id, 'c', Date.now(), 2, { tenant_id: `tenant ${id}` })
  await ledger.send(Array.from({ length: 2_500 }, (_, index) => dear(`storm ${index}`)))
  const watch = watchOf(ledger)
  const announced = async () => {
    await watch.turn()
    return hook.requests.reduce((sum, { body }) => sum + body.total, 0)
  }
  await expect.poll(announced).toBe(5_000)
  expect(hook.requests.length).toBeLessThanOrEqual(2)
  expect(hook.alerts()).toHaveLength(100)
  expect((await ledger.get('/alerts', { limit: 1 })).counts).toEqual({ cost_per_run: 2_500, budget: 2_500 })
})

test('after a burst of about ten messages, alerts wait for the next', async () => {
  const hook = await receiver()
  const { ledger } = await ledgerWith(hooks(hook.url))
  const outbox = new Outbox(ledger.warehouse, ledger.pipeline.rulebook.current.settings.alerts.webhooks)
  onTestFinished(() => outbox.close())
  const sent = () => {
    outbox.deliver('')
    return hook.requests.length
  }
  const blank = { at_ms: 1, tenant: '', run: '', subject: '', summary: '', value: '', threshold: '' }
  for (let count = 1; count <= 12; count++) {
    await outbox.fire([{ ...blank, id: String(count), rule: 'budget' }])
    await expect.poll(sent, { interval: 5 }).toBeGreaterThanOrEqual(Math.min(count, 10))
  }
  await sleep(200)
  expect(sent()).toBeLessThanOrEqual(11)
})

test('the test message reports on each webhook, follows no redirect and repeats no URL', async () => {
  const target = await receiver()
  const redirecting = await receiver((response) => response.writeHead(307, { location: target.url }).end())
  vi.stubEnv('TEST_HOOK', target.url.replace('//', '//me:p%40ss@'))
  const ledger = await ledgerWith(`alerts:
  webhooks:
    - { name: ops, url_env: TEST_HOOK }
    - { url_env: UNSET_TEST_HOOK }
    - { url: "${redirecting.url}" }
    - { url: "http://127.0.0.1:${await refusingPort()}/hook/s3cret" }`)
  expect((await ledger.post('/alerts/test')).webhooks.map(({ failure }: never) => failure)).toEqual([
    null,
    'Set UNSET_TEST_HOOK to an http(s) URL in the environment of spanledger serve.',
    'The receiver answered 307. Redirects are not followed; give the final URL.',
    'The receiver cannot be reached (ECONNREFUSED).',
  ])
  expect(target.requests).toMatchObject([
    { headers: { authorization: `Basic ${btoa('me:p@ss')}` }, body: { total: 1 } },
  ])
})
