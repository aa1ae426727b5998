import react from '@vitejs/plugin-react'
import { defineConfig } from 'vite'

const SERVER = 'http://127.0.0.1:4318'

export default defineConfig({
  plugins: [react()],
  resolve: { alias: { 'csv-stringify/sync': 'csv-stringify/browser/esm/sync' } },
  // The content security policy refuses data: URLs, so nothing is inlined.
  build: { outDir: '../dist/ui', emptyOutDir: true, assetsInlineLimit: 0, reportCompressedSize: false },
  server: { proxy: { '/api/': { target: SERVER }, '/v1/': { target: SERVER } } },
})
