import { serveStatic } from '@hono/node-server/serve-static'
import type { MiddlewareHandler } from 'hono'
import { packagePath } from '../config/package.ts'
import { router } from './router.ts'

const root = packagePath('dist', 'ui')

function cacheControl(value: string): MiddlewareHandler {
  return async (c, next) => {
    await next()
    if (c.res.ok) c.header('Cache-Control', value)
  }
}

/** The built UI. It routes by itself, so every other page address gets its index. */
export const pages = router()
  .get('/assets/*', cacheControl('max-age=31536000, immutable'), serveStatic({ root, precompressed: true }))
  .get('/:file{(?:theme\\.js|logo\\.svg)}', cacheControl('max-age=3600'), serveStatic({ root }))
  .on(
    'GET',
    ['/', '/:page{(?!api/|v1/|assets/).+}'],
    cacheControl('no-cache'),
    serveStatic({ root, path: 'index.html' }),
  )
