import { afterEach, expect, test, vi } from 'vitest'

afterEach(() => vi.unstubAllEnvs())

async function levelWith(typed: string) {
  vi.stubEnv('SPANLEDGER_LOG_LEVEL', typed)
  vi.resetModules()
  return (await import('../../config/log.ts')).log.level
}

test.each([
  ['', 'info'],
  [' DEBUG', 'debug'],
  ['silent', 'silent'],
])('the log level %j is %s', async (typed, level) => expect(await levelWith(typed)).toBe(level))

test('an unknown log level names the variable and its values', async () => {
  await expect(levelWith('warning')).rejects.toThrow(/SPANLEDGER_LOG_LEVEL.*debug, info, warn/)
})
