import { serveStatic } from '@hono/node-server/serve-static'
import type { MiddlewareHandler } from 'hono'
import { compress } from 'hono/compress'
import { secureHeaders } from 'hono/secure-headers'
import { packagePath } from '../config/package.ts'
import { router } from './router.ts'

const root = packagePath('dist', 'ui')

/** Pages load nothing from elsewhere, run nothing inline, and cannot be framed. */
const policy = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'self'"],
    frameAncestors: ["'none'"],
    objectSrc: ["'none'"],
  },
  // Whether the host is HTTPS-only is for whoever terminates TLS to say.
  strictTransportSecurity: false,
})

function cacheControl(value: string): MiddlewareHandler {
  return async (c, next) => {
    await next()
    if (c.res.ok) c.header('Cache-Control', value)
  }
}

/** The built UI. It routes by itself, so every other page address gets its index. */
export const pages = router()
  .get('/assets/*', policy, compress(), cacheControl('max-age=31536000, immutable'), serveStatic({ root }))
  .get('/:file{(?:theme\\.js|logo\\.svg)}', policy, cacheControl('max-age=3600'), serveStatic({ root }))
  .on(
    'GET',
    ['/', '/:page{(?!api/|v1/|assets/).+}'],
    policy,
    cacheControl('no-cache'),
    serveStatic({ root, path: 'index.html' }),
  )
