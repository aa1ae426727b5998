import { createRoute, z } from '@hono/zod-openapi'
import { UserError } from '../../config/errors.ts'
import { ROLES } from '../../queries/keys.ts'
import { ANONYMOUS, type Caller, LOCAL } from '../access/caller.ts'
import { endSession, startSession } from '../access/cookie.ts'
import { Keyring } from '../access/keyring.ts'
import { tokenOf } from '../access/tokens.ts'
import { access, answers, json, router } from '../router.ts'

const session = z.object({
  role: z.enum(ROLES).nullable().describe('null until a key is shown.'),
  tenant: z.string().nullable().describe('The one tenant that a viewer is bound to.'),
  sign_in_required: z.boolean().describe('This server asks for keys. It stays true after signing in.'),
})

function sessionOf({ role, tenant }: Caller, { locked }: Keyring): z.infer<typeof session> {
  return { role, tenant, sign_in_required: locked }
}

const route = { path: '/session', ...access('public'), responses: answers('The session.', session) } as const

export const sessionRoutes = router()
  .openapi(createRoute({ ...route, method: 'get', summary: 'Who is asking' }), (c) =>
    c.json(sessionOf(c.var.caller, Keyring.of(c.var.ledger.warehouse)), 200),
  )
  .openapi(
    createRoute({
      ...route,
      method: 'post',
      summary: 'Sign in with a key, for an HttpOnly cookie',
      request: { body: { ...json('The key.', z.object({ key: z.string().trim() })), required: true } },
    }),
    async (c) => {
      const keyring = Keyring.of(c.var.ledger.warehouse)
      const token = tokenOf(c.req.valid('json').key)
      const caller = await keyring.identify(token)
      if (caller.role === null) throw new UserError('That key is unknown or revoked.', 'unauthenticated')
      startSession(c, token)
      return c.json(sessionOf(caller, keyring), 200)
    },
  )
  .openapi(createRoute({ ...route, method: 'delete', summary: 'Sign out' }), (c) => {
    const keyring = Keyring.of(c.var.ledger.warehouse)
    endSession(c)
    return c.json(sessionOf(keyring.locked ? ANONYMOUS : LOCAL, keyring), 200)
  })
