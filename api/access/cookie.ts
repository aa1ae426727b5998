import type { Context } from 'hono'
import { deleteCookie, getCookie, setCookie } from 'hono/cookie'

const NAME = 'spanledger_session'
const PATH = '/api/v1'
const THIRTY_DAYS_S = 30 * 24 * 3600

export function sessionToken(c: Context): string | undefined {
  return getCookie(c, NAME)
}

export function startSession(c: Context, token: string): void {
  // TLS ends at a proxy, so only the headers tell.
  const secure = c.req.header('origin')?.startsWith('https:') || c.req.header('x-forwarded-proto') === 'https'
  setCookie(c, NAME, token, { path: PATH, httpOnly: true, sameSite: 'Strict', secure, maxAge: THIRTY_DAYS_S })
}

export function endSession(c: Context): void {
  deleteCookie(c, NAME, { path: PATH })
}
