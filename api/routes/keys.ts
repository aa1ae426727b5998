import { createRoute, z } from '@hono/zod-openapi'
import { ROLES } from '../../queries/keys.ts'
import { Keyring } from '../access/keyring.ts'
import { access, answers, json, router } from '../router.ts'

/** Answers are parsed with it, which drops the hash. */
const described = z.object({
  id: z.string(),
  name: z.string(),
  role: z.enum(ROLES),
  tenant: z.string().nullable(),
  created_at: z.string(),
  revoked: z.boolean(),
})
const created = described.extend({ key: z.string().describe('Shown this once, and never stored.') })
const listed = z.object({ keys: z.array(described) })

const text = z.string().trim().min(1, 'must not be empty').max(256)
const wanted = z
  .strictObject({
    name: text.optional().describe('Who or what will use it.'),
    role: z.enum(ROLES),
    tenant: text.nullish().describe('Binds a viewer to this one tenant.'),
  })
  .refine(({ role, tenant }) => role === 'viewer' || !tenant, 'Only a viewer key can be bound to a tenant.')

export const keysRoutes = router()
  .openapi(
    createRoute({
      method: 'get',
      path: '/keys',
      summary: 'The keys, without their secrets',
      ...access('admin'),
      responses: answers('Oldest first.', listed),
    }),
    async (c) => c.json(listed.parse({ keys: await Keyring.of(c.var.ledger.warehouse).list() }), 200),
  )
  .openapi(
    createRoute({
      method: 'post',
      path: '/keys',
      summary: 'Make a key; from the first one on, every request needs one',
      ...access('admin'),
      request: { body: { ...json('What the key may do.', wanted), required: true } },
      responses: answers('The key.', created),
    }),
    async (c) => {
      const { name, role, tenant } = c.req.valid('json')
      return c.json(created.parse(await Keyring.of(c.var.ledger.warehouse).create(name, role, tenant ?? null)), 200)
    },
  )
  .openapi(
    createRoute({
      method: 'delete',
      path: '/keys/{id}',
      summary: 'Revoke a key, by its id or name',
      ...access('admin'),
      request: { params: z.object({ id: z.string() }) },
      responses: answers('The revoked key.', described),
    }),
    async (c) => c.json(described.parse(await Keyring.of(c.var.ledger.warehouse).revoke(c.req.valid('param').id)), 200),
  )
