import { statSync, writeFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { killRepeatedly } from './kills.ts'
import { deliver, run, scratchPath, serve } from './processes.ts'
import { traffic, until } from './traffic.ts'

test('a few kills lose nothing and double nothing', () => killRepeatedly(6, 7))

test('commands that start together take turns without a word, in a private directory', async () => {
  const data = scratchPath('together')
  const file = scratchPath('spans.pb')
  writeFileSync(file, traffic(100).file)
  const results = await Promise.all([1, 2].map(() => run(['import', file, '--data', data])))
  for (const { code, stderr } of results) expect([code, stderr.replace(/^Waiting for.*\n/, '')]).toEqual([0, ''])
  expect(statSync(data).mode & 0o777).toBe(0o700)
})

test('SIGTERM under load ends cleanly, and a backup over --url then holds all that was acknowledged', async () => {
  const { bodies, expectIn } = traffic(8_000)
  const [data, restored, file] = ['drained', 'restored', 'backup.tar'].map(scratchPath)
  const first = await serve('--data', data)
  const all = bodies.length
  const sending = deliver(bodies, first.send, { goOn: () => first.child.exitCode === null })
  await until(() => bodies.length < all - 5, 90_000, 1)
  first.child.kill('SIGTERM')
  expect((await first.ended).code).toBe(0)
  await sending

  const second = await serve('--data', data)
  await deliver(bodies, second.send)
  expect(await run(['backup', file, '--url', second.url])).toMatchObject({ code: 0, stderr: '' })
  expect(statSync(file).mode & 0o777).toBe(0o600)
  expect((await run(['restore', file, '--url', second.url])).stderr).toMatch(/already holds data/)

  const third = await serve('--data', restored)
  expect(await run(['restore', file, '--url', third.url])).toMatchObject({ code: 0 })
  expectIn(await third.get('/cost?period=all&by=tenant'))
})
