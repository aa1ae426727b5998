import { serveStatic } from '@hono/node-server/serve-static'
import { packagePath } from '../config/package.ts'
import { router } from './router.ts'

const root = packagePath('dist', 'ui')

/** The built UI. It routes by itself, so every other page address gets its index. */
export const pages = router()
  .get('/assets/*', serveStatic({ root, onFound: (_, c) => c.header('Cache-Control', 'max-age=31536000, immutable') }))
  .get(
    '/:page{(?!api/|v1/|assets/).*}?',
    serveStatic({ root, path: 'index.html', onFound: (_, c) => c.header('Cache-Control', 'no-cache') }),
  )
