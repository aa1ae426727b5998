import { createHash } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { sql } from 'kysely'
import { describe, expect, test, vi } from 'vitest'
import { pages } from '../../api/pages.ts'
import { log } from '../../config/log.ts'
import type { SpanSpec } from '../../demo/otlp.ts'
import { readTenantTables, scopeToTenant } from '../../schema/tenant-scope.ts'
import { testLedger } from '../support/ledger.ts'
import { addressesOf, contentOf, operationsOf, type Samples } from './route-walk.ts'
import { bearer, CALL } from './support.ts'

log.level = 'silent'
/** In every label of what acme must not see. Its neighbour's name and ids can be guessed, so the walk tries them. */
const SECRET = 'zzsecret'
const NOW = Date.UTC(2026, 8, 22, 12)

const SETTINGS = `
alerts: { steps_per_run: 3, webhooks: [{ name: ${SECRET}, url_env: ${SECRET} }] }
billing:
  cost_centres: [{ name: ${SECRET}, account: ${SECRET}, tenant: globex }]
  markups: [{ percent: 35%, tenant: globex }]
budgets:
  - { name: each, amount_usd: 0.01, per_tenant: true }
  - { name: ${SECRET}-all, amount_usd: 0.01 }
  - { name: ${SECRET}-theirs, amount_usd: 0.01, where: tenant=globex }
  - { name: ${SECRET}-both, amount_usd: 0.01, where: { tenant: [acme, globex] } }
`

function run(id: string, tenant: string | undefined, mark: string, day: number, calls: number): SpanSpec[] {
  const [startMs, resource] = [Date.UTC(2026, 8, day, 10), { 'service.name': mark, environment: mark }]
  const labels = ['business_type', 'user.id', 'session.id', 'agent.version', 'prompt_version', 'team', mark]
  const root = {
    ...Object.fromEntries(labels.map((label) => [label, mark])),
    'gen_ai.operation.name': 'invoke_agent',
    // Tenants share agents, and so whatever is learnt about an agent.
    'gen_ai.agent.name': calls % 2 === 0 ? 'shared' : mark,
    'tenant.id': tenant,
    agent_run_id: id,
  }
  const tool = { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': mark, 'gen_ai.tool.call.arguments': '{}' }
  // In whole cents, because a statement shares out its rounding among all tenants.
  const children = Array.from({ length: calls }, (_, at) => [
    {
      ...CALL,
      'gen_ai.usage.input_tokens': 4000 * (at + 1),
      'gen_ai.usage.output_tokens': 1000,
      ...(at === 1 && { 'gen_ai.request.model': mark }),
    },
    tool,
  ]).flat()
  return [
    { spanId: mark, attributes: root, startMs, endMs: startMs + 60_000 },
    ...children.map((attributes, at) => ({
      spanId: `${mark}-${at}`,
      parentId: mark,
      attributes,
      error: at === 3,
      startMs: startMs + 1000 * at,
    })),
  ].map((span) => ({ ...span, traceId: id, resource }))
}

const RUNS = ['own-1', 'own-2', 'other-1']
const SAMPLES = {
  period: ['2026-09', 'all'],
  month: ['2026-09'],
  by: ['tenant', 'model'],
  dimension: ['tenant', 'agent', 'model', 'tag.team'],
  where: ['tenant!=acme'],
  tenant: ['acme', 'globex', ''],
  search: ['z'],
  limit: ['1'],
  compare: ['true'],
  id: RUNS,
  a: RUNS,
  b: RUNS,
}

function stopClock() {
  const clock = vi.spyOn(Date, 'now').mockReturnValue(NOW)
  return async () => {
    clock.mockRestore()
    // The ClickHouse client dates its idle sockets by this clock, so those that it misdated have to expire.
    if (process.env.CLICKHOUSE_URL) await sleep(2_600)
  }
}

async function warehouseOf(...runs: SpanSpec[][]) {
  const opened = await testLedger(SETTINGS)
  await opened.send(runs.flat())
  // Rolls the days up, and leaves no worker to be upset by a stopped clock.
  await opened.ledger.pipeline.worker?.stop(true)
  const restartClock = stopClock()
  await opened.post('/periods/2026-08/close', { reason: SECRET, force: true }).finally(restartClock)
  const keyFor = async (wanted: object) => (await opened.post('/keys', wanted)).key
  const keys = {
    ingest: await keyFor({ role: 'ingest', name: SECRET }),
    acme: await keyFor({ role: 'viewer', tenant: 'acme' }),
    viewer: await keyFor({ role: 'viewer' }),
    admin: await keyFor({ role: 'admin' }),
    nobody: 'unknown',
  }
  const ask = async (who: string, address: string, method = 'GET') =>
    opened.app.request(address, { method, headers: bearer(keys[who]) })
  return { ...opened, keys, ask }
}

const august = run('own-closed', 'acme', 'own', -20, 3)
const own = [
  run('own-1', 'acme', 'own', 15, 4),
  run('own-2', 'acme', 'own', 16, 12),
  run('own-3', 'acme', 'own', 9, 3),
  august,
]
// Which days hold any data is no secret, and explain's dates depend on it.
const others = [
  ...Array.from({ length: 40 }, (_, at) => run(`other-${at}`, 'globex', SECRET, [9, 15, 16][at % 3], 2 + (at % 13))),
  run(`${SECRET}-run`, undefined, SECRET, 15, 5),
  run(`${SECRET}-old`, SECRET, SECRET, -20, 3),
]
const warehouse = await warehouseOf(...own, ...others)
const { keys, ask } = warehouse
const operations = await operationsOf(warehouse.app)

/** Every answer that acme's viewer can get, by address. None may name another tenant, or fail. */
async function walk({ ask }: typeof warehouse, samples: Samples, paths = /./): Promise<Record<string, string>> {
  const restartClock = stopClock()
  const answers: Record<string, string> = {}
  for (const operation of operations.filter(({ access, path }) => access === 'tenant' && paths.test(path))) {
    const addresses = addressesOf(operation, samples)
    const contents = await Promise.all(addresses.map((at) => ask('acme', at, operation.method).then(contentOf)))
    for (const [at, address] of addresses.entries()) answers[address] = contents[at]
    const answered = contents.some((content) => content.startsWith('200'))
    expect.soft(answered, `${operation.path} needs a value in SAMPLES: ${contents[0]}`).toBe(true)
  }
  await restartClock()
  const isBad = ([address, content]: [string, string]) =>
    content.startsWith('5') || content.includes(SECRET) || (content.includes('globex') && !address.includes('globex'))
  expect.soft(Object.entries(answers).filter(isBad)).toEqual([])
  return answers
}

test('every route states its access and is in the document, and each role gets just that', async () => {
  const ADMITTED = {
    public: Object.keys(keys),
    ingest: ['ingest', 'admin'],
    tenant: ['acme', 'viewer', 'admin'],
    viewer: ['viewer', 'admin'],
    admin: ['admin'],
  }
  const documented = operations.map(({ method, path }) => `${method} ${path.replace(/{(\w+)}/g, ':$1')}`)
  for (const { method, path } of warehouse.app.routes) {
    if (method !== 'ALL' && !pages.routes.some((page) => page.path === path))
      expect(documented).toContain(`${method} ${path}`)
  }
  for (const operation of operations) {
    const { method, path, access } = operation
    const admitted = ADMITTED[access]
    expect(admitted, path).toBeDefined()
    if (access !== 'public' && access !== 'ingest' && method !== 'GET') expect(access, path).toBe('admin')
    for (const who of Object.keys(keys)) {
      // An admin's changes would disturb the other tests.
      if (who === 'admin' && method !== 'GET') continue
      const response = await ask(who, addressesOf(operation, { period: ['never'] })[0], method)
      const about = `${who}: ${method} ${path}`
      if (admitted.includes(who)) expect.soft([401, 403, 500, 503], about).not.toContain(response.status)
      else expect.soft(response.status, about).toBe(who === 'nobody' ? 401 : 403)
      const content = await contentOf(response)
      if (who === 'nobody' || who === 'acme') expect.soft(content, about).not.toContain(SECRET)
    }
  }
})

test("a tenant's viewer gets the answers that it would if the tenant were alone", async () => {
  expect(await (await ask('viewer', '/api/v1/cost?by=agent&period=all')).text()).toContain(SECRET)
  const lonely = await warehouseOf(...own)
  const alone = await walk(lonely, SAMPLES)
  expect(alone['/api/v1/cost?by=tenant&period=2026-09']).toContain('"tenant":"acme"')
  expect.soft(await walk(warehouse, SAMPLES)).toEqual(alone)

  const closed = { period: ['2026-08'], tenant: SAMPLES.tenant }
  expect(await walk(warehouse, closed, /export/)).toEqual(await walk(lonely, closed, /export/))
})

test("of a run that it shares, it sees none of the others' steps", async () => {
  const shared = await warehouseOf(august, run('own-1', 'acme', 'own', 17, 3), run('own-1', 'globex', SECRET, 17, 5))
  const ids = ['own-1']
  await walk(shared, {
    period: ['2026-09'],
    month: ['2026-09'],
    by: ['route'],
    id: ids,
    a: ids,
    b: ids,
    dimension: ['route'],
  })
})

test('the printable statement may use its own style', async () => {
  const response = await ask('acme', '/api/v1/export?period=2026-08&format=html')
  const [, style] = (await response.text()).split(/<\/?style>/)
  expect(response.headers.get('content-security-policy')).toContain(createHash('sha256').update(style).digest('base64'))
})

describe('the scoped database', () => {
  const scoped = async (tenant = 'acme') => {
    const opened = warehouse.ledger.warehouse
    return scopeToTenant(opened.db, await readTenantTables(opened), tenant)
  }

  test('scopes joins, unions, subqueries and WITH clauses', async () => {
    const db = await scoped()
    const steps = db.selectFrom('steps').select('tenant')
    const queries = [
      db.selectFrom('days').innerJoin('steps as s', 's.day', 'days.day').select('s.tenant'),
      db
        .selectFrom(steps.unionAll(db.selectFrom('daily_rollup').select('daily_rollup.tenant')).as('u'))
        .select('tenant'),
      db
        .with('w', () => steps)
        .selectFrom(db.selectFrom('w').selectAll().as('x'))
        .select('tenant'),
      db.selectNoFrom(sql`arrayJoin((SELECT groupArray(tenant) FROM ${sql.table('steps')}))`.as('tenant')),
      steps.where(sql`1 OR 1`),
      db.selectFrom('step_rows').select('tenant').where('run_key', '!=', 0),
    ]
    for (const query of queries) expect(await query.distinct().execute()).toEqual([{ tenant: 'acme' }])
    expect(await (await scoped("x' OR '1'='1")).selectFrom('steps').select('tenant').execute()).toEqual([])
  })

  test('refuses what it cannot scope', async () => {
    const db = await scoped()
    const tables = ['span_log', 'state', 'access_keys', 'cost_by_run', 'cost_weekly', 'system.tables']
    for (const query of [
      ...tables.map((table) => db.selectFrom(table).selectAll()),
      db.selectNoFrom(sql`(SELECT count() FROM steps)`.as('all')),
      db.deleteFrom('daily_rollup').where('version', '=', 0),
    ]) {
      await expect(query.execute()).rejects.toThrow('every tenant')
    }
  })
})
