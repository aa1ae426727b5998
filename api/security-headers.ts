import { hash } from 'node:crypto'
import type { MiddlewareHandler } from 'hono'
import { STYLE } from '../billing/formats/html.ts'

const NOTHING = "default-src 'none'; base-uri 'none'; frame-ancestors 'none'"
const API_POLICY = `${NOTHING}; form-action 'none'`
/** The printable statement may use its one style element, and nothing else. */
const STATEMENT_POLICY = `${API_POLICY}; style-src 'sha256-${hash('sha256', STYLE, 'base64')}'`
const PAGE_POLICY =
  `${NOTHING}; form-action 'self'; script-src 'self'; style-src 'self'; connect-src 'self'; ` +
  "img-src 'self' data:; font-src 'self' data:"

const HEADERS = Object.entries({
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'same-origin',
  'X-Content-Type-Options': 'nosniff',
  'X-Frame-Options': 'DENY',
})

export const securityHeaders: MiddlewareHandler = async (c, next) => {
  await next()
  const { headers } = c.res
  const apiPolicy = headers.get('Content-Type')?.startsWith('text/html') ? STATEMENT_POLICY : API_POLICY
  const policy = c.req.path.startsWith('/api/') ? apiPolicy : PAGE_POLICY
  headers.set('Content-Security-Policy', policy)
  for (const [name, value] of HEADERS) headers.set(name, value)
  if (!headers.has('Cache-Control')) headers.set('Cache-Control', 'no-store')
}
