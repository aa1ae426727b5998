export interface Access {
  /** May change things: close a period, upload a bill. */
  isAdmin: boolean
  /** False for a viewer who is bound to one tenant. */
  seesAllTenants: boolean
}

export function useAccess(): Access {
  return { isAdmin: true, seesAllTenants: true }
}
