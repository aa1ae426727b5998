import { UserError } from '../../config/errors.ts'
import type { Role } from '../../queries/keys.ts'

/** Who is asking. */
export interface Caller {
  /** The key's name, or `local` for whoever needs no key. */
  name: string
  /** `null` only on public routes, before signing in. */
  role: Role | null
  /** The one tenant that a viewer may see, or `null` for all. */
  tenant: string | null
}

export const LOCAL: Caller = { name: 'local', role: 'admin', tenant: null }
export const ANONYMOUS: Caller = { name: 'anonymous', role: null, tenant: null }

/** Who goes on a record. A name that is merely claimed never replaces that of the key. */
export function signedName({ name }: Caller, claimed: string | undefined): string {
  if (claimed === undefined) return name
  return name === LOCAL.name ? claimed : `${claimed} (key ${name})`
}

/**
 * Who may call a route; each route states it as `x-access`. Admins may call all.
 * `tenant` is any viewer, one bound to a tenant included; `viewer` is one who sees every tenant.
 */
export type Access = 'public' | 'ingest' | 'tenant' | 'viewer' | 'admin'

const RULES: Record<Access, { admits(caller: Caller): boolean; needs: string }> = {
  public: { admits: () => true, needs: 'no key' },
  ingest: { admits: ({ role }) => role === 'ingest', needs: 'an ingest or admin key' },
  tenant: { admits: ({ role }) => role === 'viewer', needs: 'a viewer or admin key' },
  viewer: {
    admits: ({ role, tenant }) => role === 'viewer' && tenant === null,
    needs: 'an admin key, or a viewer key that is not bound to a tenant',
  },
  admin: { admits: () => false, needs: 'an admin key' },
}

export function authorize(caller: Caller, level: Access): void {
  const { admits, needs } = RULES[level]
  if (caller.role === 'admin' || admits(caller)) return
  if (caller.role !== null) throw new UserError(`The key "${caller.name}" may not do this. Use ${needs}.`, 'forbidden')
  throw new UserError(
    `The key is missing, unknown or revoked. Send ${needs} as "Authorization: Bearer <key>"; ` +
      'the CLI takes it from SPANLEDGER_KEY.',
    'unauthenticated',
  )
}
