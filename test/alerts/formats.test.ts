import fc from 'fast-check'
import { expect, test } from 'vitest'
import { present } from '../../alerts/finding.ts'
import { alertmanagerBody } from '../../alerts/webhooks/alertmanager.ts'
import { alertmanagerWebhookBody } from '../../alerts/webhooks/alertmanager-webhook.ts'
import { slackBody } from '../../alerts/webhooks/slack.ts'
import { parseSettings } from '../../config/parse.ts'

function messageAbout(text: string, listed = 1, total = listed) {
  const about = {
    at_ms: 0,
    tenant: text,
    run: text,
    subject: text,
    summary: `On ${text}`,
    value: '30',
    threshold: '25',
  }
  const alerts = Array.from({ length: listed }, (_, id) =>
    present({ ...about, id: String(id), rule: 'steps_per_run' }, 'https://costs.example.com'),
  )
  return { alerts, total, counts: { steps_per_run: total }, url: 'https://costs.example.com/alerts' }
}

test("in Slack, users' text stays text and within the limits", () => {
  const piece = fc.constantFrom(
    '<!channel>',
    '<@U1>',
    '<https://a.example|b>',
    '*b*',
    '@here',
    '&',
    '😀',
    'x'.repeat(900),
  )
  const property = fc.property(
    fc.array(piece, { minLength: 1 }),
    fc.integer({ min: 1, max: 100 }),
    (pieces, listed) => {
      const { text, blocks } = JSON.parse(JSON.stringify(slackBody(messageAbout(pieces.join(''), listed))))
      expect(text).toMatch(/^\d+ alerts? from spanledger: steps_per_run \(\d+\)$/)
      expect(blocks.length).toBeLessThanOrEqual(50)
      for (const part of blocks.flatMap(
        (block: { text: object; elements: object[] }) => block.elements ?? block.text,
      )) {
        expect(part.text.length).toBeLessThanOrEqual(3_000)
        if (part.type === 'plain_text') expect(part.text).not.toMatch(/[<>\p{Cs}]|&(?!amp;|lt;|gt;)/u)
        else
          expect(part).toMatchObject({
            verbatim: true,
            text: expect.stringMatching(/^<https:\/\/costs[^<>|@]+\|[\w ]+>$/),
          })
      }
    },
  )
  fc.assert(property, { seed: 1, numRuns: 40 })
})

test('Alertmanager gets alerts with distinct labels, and one that stands for those left out', () => {
  const [first, second, storm] = alertmanagerBody(messageAbout('r 1', 2, 900))
  expect(first).toMatchObject({
    labels: { alertname: 'steps_per_run', run: 'r 1', tenant: 'r 1' },
    annotations: { summary: 'On r 1' },
    generatorURL: 'https://costs.example.com/runs/r%201',
  })
  expect(Date.parse(first?.endsAt ?? '')).toBeGreaterThan(Date.now())
  expect(second?.labels).not.toEqual(first?.labels)
  expect(storm?.annotations.summary).toBe('900 alerts from spanledger: steps_per_run (900)')
})

test("Alertmanager's own webhook format says how many were left out", () => {
  expect(alertmanagerWebhookBody(messageAbout('r', 1, 900))).toMatchObject({
    version: '4',
    truncatedAlerts: 899,
    alerts: [{ status: 'firing', fingerprint: expect.stringMatching(/^[\da-f]{16}$/) }],
  })
})

test.each([
  ['alerts: { context_use: 0.85 }', 'alerts.context_use: add the % sign'],
  ['alerts: { steps_per_run: many }', 'alerts.steps_per_run: expected a number'],
  ['alerts: { tool_failures: { facter: 2 } }', 'Did you mean "factor"?'],
  ['alerts: { webhooks: [{ format: slack }] }', 'give either url or url_env'],
  ['alerts: { webhooks: [{ url: hooks.example.com/s3cret }] }', /^(?!.*s3cret).*expected a URL/],
  ['alerts: { webhooks: [{ url_env: "https://hooks.example.com/s3cret" }] }', /^(?!.*s3cret).*name of an environment/],
  ['budgets: [{ name: a, amount_usd: 0 }]', 'budgets[0].amount_usd: expected more than 0'],
  ['budgets: [{ name: a, amount_usd: 5, where: tennant=x }]', 'Did you mean "tenant"?'],
  ['budgets: [{ name: a, amount_usd: 5 }, { name: a, amount_usd: 6 }]', 'budgets[1]: an earlier entry has this name'],
])('%s is refused', (text, cause) => {
  expect(() => parseSettings(text, 'settings.yaml')).toThrow(cause)
})
