import { createHash } from 'node:crypto'
import { Hono } from 'hono'
import { afterAll, afterEach, describe, expect, test, vi } from 'vitest'
import { Keyring } from '../../api/access/keyring.ts'
import { tokenOf } from '../../api/access/tokens.ts'
import { createApp } from '../../api/app.ts'
import { securityHeaders } from '../../api/security-headers.ts'
import { listen } from '../../api/server.ts'
import { STYLE } from '../../billing/formats/html.ts'
import { log } from '../../config/log.ts'
import { encodeProtobuf } from '../../demo/otlp.ts'
import { testLedger } from '../support/ledger.ts'
import { ask, bearer, call, JSON_TYPE, PROTOBUF } from './support.ts'

log.level = 'silent'
const warehouse = await testLedger()
const { engine } = warehouse.ledger.warehouse
const server = await listen(warehouse.ledger, '127.0.0.1', 0)
const [api, traces] = [`${server.url}/api/v1`, `${server.url}/v1/traces`]
const spans = encodeProtobuf([call('one')])
afterAll(() => server.close())
afterEach(() => vi.restoreAllMocks())

const makeKey = (role: string, more = {}) => warehouse.post('/keys', { role, ...more })
const revoke = (id: string) => warehouse.request(`/keys/${id}`, {}, { method: 'DELETE' })
const signIn = (key: string, headers = {}) =>
  ask(`${api}/session`, { ...JSON_TYPE, ...headers }, JSON.stringify({ key }))

describe('with no keys', () => {
  test('loopback is open, and no other address is served', async () => {
    expect((await ask(`${api}/session`)).json()).toEqual({ role: 'admin', tenant: null, sign_in_required: false })
    for (const host of ['0.0.0.0', '::', '']) {
      await expect(listen(warehouse.ledger, host, 0)).rejects.toThrow('needs a key first')
    }
  })

  test.each([
    [{ host: 'localhost:4318' }, 200],
    [{ host: '[::1]:4318' }, 200],
    [{ origin: server.url }, 200],
    [{ origin: server.url, 'sec-fetch-site': 'same-origin' }, 200],
    [{ 'sec-fetch-site': 'none' }, 200],
    [{ host: 'rebound.example', origin: 'http://rebound.example', 'sec-fetch-site': 'same-origin' }, 403],
    [{ host: 'localhost.rebound.example' }, 403],
    [{ host: '127.0.0.1.rebound.example' }, 403],
    [{ 'x-forwarded-for': '192.0.2.1' }, 403],
    [{ origin: 'https://other.example' }, 403],
    [{ origin: 'http://127.0.0.1:1' }, 403],
    [{ origin: 'null' }, 403],
    [{ 'sec-fetch-site': 'cross-site' }, 403],
    [{ 'sec-fetch-site': 'same-site' }, 403],
  ])('reading and writing with %o is %i', async (headers, status) => {
    expect((await ask(`${api}/cost`, headers)).status).toBe(status)
    expect((await ask(`${api}/import`, headers, spans)).status).toBe(status)
    expect((await ask(traces, { ...PROTOBUF, ...headers }, spans)).status).toBe(status)
  })

  test('another site may link to a page, and gets no preflight', async () => {
    expect((await ask(`${server.url}/runs`, { 'sec-fetch-site': 'cross-site' })).status).not.toBe(403)
    expect((await ask(`${api}/cost`, { origin: 'https://other.example' }, undefined, 'OPTIONS')).status).toBe(403)
  })

  test('pages and the API have strict headers, failures too, and OTLP is spared them', async () => {
    const [page, failure] = [await ask(server.url), await ask(`${api}/cost?by=nothing`)]
    expect(page.headers['content-security-policy']).toMatch(/^default-src 'none'.*script-src 'self'; style-src 'self';/)
    expect(failure.headers).toMatchObject({ 'x-content-type-options': 'nosniff', 'cache-control': 'no-store' })
    expect((await ask(traces, PROTOBUF, spans)).headers).not.toHaveProperty('content-security-policy')
  })

  test("HTML from the API may use the statement's style only", async () => {
    const app = new Hono().use(securityHeaders).get('/api/x', (c) => c.html('<style>a{}</style><style>b{}</style>'))
    expect(
      (await app.request('/api/x')).headers.get('content-security-policy')?.match(/(style|script)-src.*/g),
    ).toEqual([`style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'`])
  })

  test('a JSON body is bounded, with or without a stated length', async () => {
    expect((await signIn('x'.repeat(5000))).status).toBe(413)
    expect((await signIn('x'.repeat(5000), { 'transfer-encoding': 'chunked' })).status).toBe(413)
    expect((await ask(`${api}/sql`, { ...JSON_TYPE, 'content-length': 2 ** 26 }, '{')).status).toBe(413)
    expect((await ask(`${api}/sql`, JSON_TYPE, '{')).status).toBe(400)
  })
})

describe('with keys', () => {
  test('revoking the only key opens nothing', async () => {
    const { key } = await makeKey('admin', { name: 'first' })
    const everywhere = await listen(warehouse.ledger, '0.0.0.0', 0)
    expect((await ask(`${everywhere.url}/api/v1/cost`, { ...bearer(key), host: 'ledger.example' })).status).toBe(200)
    await revoke('first')
    for (const headers of [{}, bearer(key)]) {
      expect((await ask(`${everywhere.url}/api/v1/cost`, headers)).status).toBe(401)
    }
    expect((await ask(`${everywhere.url}/api/v1/keys`, bearer(everywhere.localKey))).status).toBe(200)
    await everywhere.close()
  })

  test('a key is taken as Bearer or Basic, and costs ingest no query', async () => {
    const { key } = await makeKey('ingest')
    const [query, began] = [vi.spyOn(engine, 'query'), performance.now()]
    const sendWith = async (authorization: string) => (await ask(traces, { ...PROTOBUF, authorization }, spans)).status
    expect(await sendWith(`Basic ${btoa(`pk-lf-any:${key}`)}`)).toBe(200)
    expect(await Promise.all(Array.from({ length: 30 }, () => sendWith(`bearer ${key}`)))).toEqual(Array(30).fill(200))
    // The copy of the keys is renewed once a second.
    const renewals = 1 + Math.ceil((performance.now() - began) / 1_000)
    expect(query.mock.calls.filter(([text]) => text.includes('access_keys')).length).toBeLessThanOrEqual(renewals)
    for (const wrong of [`Bearer ${key}0`, 'Bearer', 'Basic %%%', key]) expect(await sendWith(wrong)).toBe(401)
  })

  test('what is stored or listed signs nobody in', async () => {
    const { id, key } = await makeKey('admin')
    const [stored] = await engine.query(`SELECT * FROM access_keys WHERE id = '${id}'`)
    expect(JSON.stringify([stored, await warehouse.get('/keys')])).not.toContain(key.slice(-20))
    expect(JSON.stringify(await warehouse.get('/keys'))).not.toContain(stored.hash)
    for (const headers of [bearer(stored.hash), { cookie: `spanledger_session=${stored.hash}` }]) {
      expect((await ask(`${api}/cost`, headers)).status).toBe(401)
    }
  })

  test('a key must make sense', async () => {
    await makeKey('viewer', { name: 'twice' })
    await expect(makeKey('viewer', { name: 'twice' })).rejects.toThrow('409')
    await expect(makeKey('admin', { tenant: 'acme' })).rejects.toThrow('Only a viewer')
    await expect(makeKey('viewer', { tenant: ' ' })).rejects.toThrow('tenant: must not be empty')
    expect((await revoke('nobody')).status).toBe(404)
  })

  test('a browser signs in and out, and revoking signs it out', async () => {
    const { id, key } = await makeKey('viewer', { tenant: 'acme' })
    const signedOut = { role: null, tenant: null, sign_in_required: true }
    expect((await ask(`${api}/session`)).json()).toEqual(signedOut)
    expect((await signIn('wrong')).status).toBe(401)
    expect((await signIn(key, { origin: 'https://other.example' })).status).toBe(403)
    expect((await signIn(key, { 'x-forwarded-proto': 'https' })).headers['set-cookie']?.[0]).toContain('Secure')

    const [setCookie = ''] = (await signIn(` ${key}\n`)).headers['set-cookie'] ?? []
    expect(setCookie).toMatch(/HttpOnly; SameSite=Strict/)
    expect(setCookie).not.toContain(key)
    const cookie = setCookie.split(';')[0]
    expect((await ask(`${api}/session`, { cookie })).json()).toEqual({ ...signedOut, role: 'viewer', tenant: 'acme' })
    expect((await ask(`${api}/cost`, { cookie, 'sec-fetch-site': 'same-site' })).status).toBe(403)
    const left = await ask(`${api}/session`, { cookie }, undefined, 'DELETE')
    expect([left.json(), left.headers['set-cookie']?.[0]]).toEqual([signedOut, expect.stringContaining('Max-Age=0')])
    await revoke(id)
    expect((await ask(`${api}/cost`, { cookie })).status).toBe(401)
  })

  test('a route that states no access is for admins', async () => {
    const { key } = await makeKey('viewer')
    const app = createApp(warehouse.ledger)
    app.get('/api/v1/forgotten', (c) => c.text('secret')).all('/api/v1/any', (c) => c.text('secret'))
    expect((await app.request('/api/v1/forgotten', { headers: bearer(key) })).status).toBe(403)
    expect((await app.request('/api/v1/any', { headers: bearer(key) })).status).toBe(404)
    expect((await app.request('/api/v1/keys', { headers: bearer(key), method: 'HEAD' })).status).toBe(403)
  })

  test('another process sees a new key at once, a revocation within two seconds, and trusts no old copy', async () => {
    const other = Keyring.of({ ...warehouse.ledger.warehouse, engine: { ...engine, shared: true } })
    await other.list()
    const [kept, revoked] = [await makeKey('ingest'), await makeKey('ingest')]
    expect((await other.identify(tokenOf(revoked.key))).role).toBe('ingest')
    await revoke(revoked.id)
    await new Promise((resolve) => setTimeout(resolve, 2_050))
    const outage = vi.spyOn(engine, 'query').mockRejectedValue(new Error('down'))
    await expect(other.identify(tokenOf(kept.key))).rejects.toThrow('down')
    outage.mockRestore()
    expect((await other.identify(tokenOf(revoked.key))).role).toBe(null)
  })

  test("ClickHouse's words reach only admins, and secrets reach neither them nor the log", async () => {
    const [admin, bound] = [await makeKey('admin'), await makeKey('viewer', { tenant: 'acme' })]
    const secrets = `${admin.key} http://user:SECRET@db.example:8123/x https://hooks.example/SECRET`
    const error = Object.assign(new Error(`Bad globex row, ${secrets} in scope SELECT 'SECRET'`), { input: 'SECRET' })
    vi.spyOn(engine, 'query').mockRejectedValue(error)
    vi.spyOn(Keyring.prototype, 'list').mockResolvedValue([])
    const written = vi.spyOn(process.stderr, 'write').mockReturnValue(true)
    log.level = 'info'
    const [toAdmin, toBound] = [
      await ask(`${api}/cost`, bearer(admin.key)),
      await ask(`${api}/cost`, bearer(bound.key)),
    ]
    log.warn(`could not use ${secrets}`)
    log.level = 'silent'

    expect(toBound.json()).toEqual({ error: 'The warehouse could not do this; try again.' })
    const lines = written.mock.calls.map(([line]) => JSON.parse(String(line)))
    expect(lines).toContainEqual(
      expect.objectContaining({ level: 'error', request: 'GET /api/v1/cost', caller: admin.name }),
    )
    for (const text of [toAdmin.text, JSON.stringify(lines)]) {
      expect(text).toContain('Bad globex row')
      expect(text).not.toMatch(new RegExp(`SECRET|${admin.key}`))
    }
  })
})
