import { beforeAll, expect, test } from 'vitest'
import { describeInBrowser, expectAccessible, loaded, openPage } from '../support/browser.ts'
import { callCosting, DOLLAR_PRICES } from '../support/calls.ts'
import { type TestLedger, testLedger } from '../support/ledger.ts'

describeInBrowser('the shell', () => {
  let ledger: TestLedger
  beforeAll(async () => {
    ledger = await testLedger(DOLLAR_PRICES)
    await ledger.send([
      callCosting(1, '2026-09-08T10:00Z', { tenant_id: 'acme' }),
      callCosting(2, '2026-09-15T10:00Z', { tenant_id: 'acme' }),
      callCosting(4, '2026-09-20T23:59Z', { tenant_id: 'globex' }),
    ])
  })

  test('the period is in the URL, includes its last day, and follows from page to page', async () => {
    const page = await openPage(ledger, '/explore')
    const total = (amount: string) => page.getByRole('figure', { name: 'Total cost' }).getByText(amount).waitFor()
    await page.getByRole('button', { name: 'Period:' }).click()
    await page.getByLabel('First day').fill('2026-09-14')
    await page.getByLabel('Last day').fill('2026-09-20')
    await page.getByRole('button', { name: 'Apply' }).click()
    await total('$6.00')
    await page.getByRole('button', { name: /^Period: 14/ }).waitFor()
    await page.getByRole('button', { name: 'Previous period' }).click()
    await total('$1.00')
    await page.getByRole('link', { name: 'Overview' }).click()
    await page.waitForURL('/?from=2026-09-07&to=2026-09-14')
    await total('$1.00')
  })

  test('an unknown address says so, and the theme is kept', async () => {
    const page = await openPage(ledger, '/nowhere/at/all', { colorScheme: 'light' })
    expect(await page.title()).toBe('Page not found · spanledger')
    await page.getByRole('radio', { name: 'Dark theme' }).click()
    // Without the app's own code, as at the first paint.
    await page.route('**/assets/*.js', (route) => route.fulfill({ contentType: 'text/javascript', body: '' }))
    const response = await page.reload()
    expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe('rgb(11, 12, 15)')
    expect(response?.headers()['content-security-policy']).toContain("script-src 'self';")
  })

  test('a failure gives its cause and can be tried again', async () => {
    const page = await openPage(ledger, '/explore?period=soon', { expectedErrors: /status of 400|ERR_FAILED/ })
    expect(await page.getByRole('alert').first().textContent()).toContain('"soon" is not a period')
    await page.route('**/api/v1/trend*', (route) => route.abort(), { times: 1 })
    await page.goto('/explore?period=2026-09')
    await page.getByText('The server cannot be reached').waitFor()
    await page.getByRole('button', { name: 'Try again' }).click()
    await page.getByRole('list', { name: 'Legend' }).waitFor()
  })

  test("a tenant's viewer signs in, sees only their own, and is signed out when the key is revoked", async () => {
    const admin = await ledger.post('/keys', { role: 'admin' })
    const headers = { Authorization: `Bearer ${admin.key}`, 'Content-Type': 'application/json' }
    const body = JSON.stringify({ role: 'viewer', tenant: 'acme' })
    const viewer = await (await ledger.request('/keys', {}, { method: 'POST', headers, body })).json()

    const page = await openPage(ledger, '/?period=2026-09', { expectedErrors: /status of 401/ })
    const signIn = async (key: string) => {
      await page.getByLabel('Key').fill(key)
      await page.keyboard.press('Enter')
    }
    await signIn('wrong')
    expect(await page.getByRole('alert').textContent()).toContain('unknown or revoked')
    await expectAccessible(page)

    await signIn(viewer.key)
    await page.getByRole('figure', { name: 'Total cost' }).getByText('$3.00').waitFor()
    await loaded(page)
    const pages = await page.getByRole('navigation').getByRole('link').allTextContents()
    expect(pages).toEqual(expect.not.arrayContaining(['Data quality']))
    await page.getByRole('button', { name: 'Sign out' }).click()

    await signIn(viewer.key)
    await page.getByRole('link', { name: 'Explore' }).click()
    await page.getByLabel('Group by').selectOption('tenant')
    await page.getByRole('table').getByText('acme').waitFor()
    await loaded(page)
    expect(await page.locator('body').textContent()).not.toContain('globex')

    await ledger.request(`/keys/${viewer.id}`, {}, { method: 'DELETE', headers })
    await page.getByLabel('Group by').selectOption('model')
    await page.getByRole('heading', { name: 'Sign in' }).waitFor()
  })
})
