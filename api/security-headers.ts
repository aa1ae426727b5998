import { createHash } from 'node:crypto'
import type { MiddlewareHandler } from 'hono'

const NOTHING = "default-src 'none'; base-uri 'none'; frame-ancestors 'none'"
const API_POLICY = `${NOTHING}; form-action 'none'`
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
  const policy = c.req.path.startsWith('/api/') ? await apiPolicy(c.res) : PAGE_POLICY
  const { headers } = c.res
  headers.set('Content-Security-Policy', policy)
  for (const [name, value] of HEADERS) headers.set(name, value)
  if (!headers.has('Cache-Control')) headers.set('Cache-Control', 'no-store')
}

/** The printable statement is HTML. It may use its first style element, and nothing else. */
async function apiPolicy(response: Response): Promise<string> {
  if (!response.headers.get('Content-Type')?.startsWith('text/html')) return API_POLICY
  const style = /<style>(.*?)<\/style>/s.exec(await response.clone().text())?.[1] ?? ''
  return `${API_POLICY}; style-src 'sha256-${createHash('sha256').update(style).digest('base64')}'`
}
