import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import react from '@vitejs/plugin-react'
import { defineConfig, type Plugin } from 'vite'

const SERVER = 'http://127.0.0.1:4318'

/** So that the server spends no time compressing while a page is asking it questions. */
const precompress: Plugin = {
  name: 'precompress',
  enforce: 'post',
  writeBundle({ dir = '' }, bundle): void {
    for (const name of Object.keys(bundle).filter((each) => /\.(js|css)$/.test(each))) {
      writeFileSync(join(dir, `${name}.gz`), gzipSync(readFileSync(join(dir, name))))
    }
  },
}

export default defineConfig({
  plugins: [react(), precompress],
  resolve: { alias: { 'csv-stringify/sync': 'csv-stringify/browser/esm/sync' } },
  // The content security policy refuses data: URLs, so nothing is inlined.
  build: { outDir: '../dist/ui', emptyOutDir: true, assetsInlineLimit: 0, reportCompressedSize: false },
  server: { proxy: { '/api/': { target: SERVER }, '/v1/': { target: SERVER } } },
})
