import type { Command } from 'commander'
import { parseResponse } from 'hono/client'
import colors from 'picocolors'
import type { Finding, QualityReport } from '../../queries/quality/types.ts'
import { displayUsd } from '../../text/money.ts'
import { displayCount, displayPercent, plural } from '../../text/words.ts'
import { withApi } from '../connect.ts'
import { asQuestion, command, type QuestionOptions } from '../options.ts'
import { catalogueName } from '../output/catalogue-note.ts'
import { printPeriod } from '../output/period.ts'
import { fields } from '../output/table.ts'
import { aside, heading, printable } from '../output/terminal.ts'

const SEVERITY_COLOURS = { error: colors.red, warning: colors.yellow, info: colors.blue }
const CSV_COLUMNS = [
  'severity',
  'kind',
  'subject',
  'title',
  'calls',
  'at_stake_usd',
  'share',
  'last_day',
  'services',
  'detail',
  'fix',
]
const SHOWN_SERVICES = 3

export const doctorCommand = asQuestion(
  command(
    'doctor',
    'what is unpriced, unattributed or missing, and the fix',
    'doctor',
    'doctor --period 7d --where service=checkout',
  ),
  'all',
).action(({ format, ...query }: QuestionOptions, self: Command) =>
  withApi(self, async (api) => {
    const report: QualityReport = await parseResponse(api.quality.$get({ query }))
    printPeriod({ format, ...query }, report, {
      title: 'Data quality',
      csv: () => ({
        columns: CSV_COLUMNS,
        records: report.findings.map((each) => ({ ...each, services: senders(each), fix: each.fixes[0]?.text })),
      }),
      table: () => body(report),
    })
  }),
)

function body(report: QualityReport): (string | false)[] {
  const { total, unattributed, double_counting_removed: removed, findings, omitted_findings } = report
  const calls = (count: number): string =>
    count === 0 ? 'none' : `${plural(count, 'call')} (${displayPercent(count / total.calls)})`
  const unbilled = (kind: keyof typeof removed): string =>
    `${displayUsd(removed[kind].cost_usd)} in ${plural(removed[kind].spans, kind)}`
  return [
    fields([
      ['Total', `${displayUsd(total.cost_usd)} in ${plural(total.calls, 'call')}`],
      ['Unpriced', calls(total.unpriced_calls)],
      ['No tenant', calls(unattributed.tenant.calls)],
      ['No business type', calls(unattributed.business_type.calls)],
      ['No agent', calls(unattributed.agent.calls)],
      ['Parent span missing', calls(report.missing_parent.calls)],
      ['Not counted twice', `${unbilled('wrapper')}, ${unbilled('duplicate')}`],
      ['List prices', catalogueName(report.catalogue)],
    ]),
    findings.every(({ severity }) => severity === 'info') && colors.green('Every call is priced and attributed.'),
    ...findings.map(block),
    omitted_findings > 0 && aside(`And ${plural(omitted_findings, 'lesser finding')} of the same kinds.`),
    findings.some(({ fixes }) => fixes.some(({ language }) => language === 'yaml')) &&
      aside(
        'Put YAML fixes in your settings file, fill in any blank rates, and pass it with --config FILE. Past calls follow.',
      ),
  ]
}

function senders({ services }: Finding): string {
  const named = services
    .slice(0, SHOWN_SERVICES)
    .map(({ service, calls }) => `${service ?? 'an unnamed service'} (${displayCount(calls)})`)
  return named.join(', ') + (services.length > SHOWN_SERVICES ? ' and others' : '')
}

/** Fixes start at the margin, so that YAML can be pasted as it is. */
function block(finding: Finding): string {
  const { severity, title, detail, last_day, fixes } = finding
  return [
    `${SEVERITY_COLOURS[severity](severity)}: ${heading(title)}`,
    `  ${printable(detail)}`,
    ...(last_day === null ? [] : [`  ${aside(`Sent by ${senders(finding)}, last on ${last_day}.`)}`]),
    ...fixes.flatMap((fix) => [
      `  ${printable(fix.title)}:`,
      ...fix.text.split('\n').map((line) => colors.cyan(printable(line))),
    ]),
  ].join('\n')
}
