import which from 'which'

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable']

export function findChromium(): string | undefined {
  return NAMES.map((name) => which.sync(name, { nothrow: true })).find((path) => path !== null)
}
