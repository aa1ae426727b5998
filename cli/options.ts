import { readFileSync } from 'node:fs'
import { Command, InvalidArgumentError, Option } from 'commander'
import type { SettingsFile } from '../api/ledger.ts'
import { messageOf, UserError } from '../config/errors.ts'
import type { WarehouseLocation } from '../schema/warehouse.ts'
import type { Format } from './output/print.ts'

export interface PeriodOptions {
  period?: string
  from?: string
  to?: string
  tz?: string
}

export interface FormatOptions {
  format: Format
}

export interface WhereOptions {
  where?: string[]
}

export type QuestionOptions = FormatOptions & PeriodOptions & WhereOptions

export type Target = WarehouseLocation | { url: string }

export const GLOBAL_OPTIONS = [
  new Option('--data <dir>', 'the embedded warehouse').env('SPANLEDGER_DATA').default('.spanledger'),
  new Option('--clickhouse <url>', 'a ClickHouse server instead').env('CLICKHOUSE_URL'),
  new Option('--url <url>', 'a running spanledger instead; its key goes in SPANLEDGER_KEY').env('SPANLEDGER_URL'),
  new Option('--config <file>', 'the YAML settings file, which the warehouse then remembers').env('SPANLEDGER_CONFIG'),
]

/** A command whose help ends with examples, each given without the program's name. */
export function command(usage: string, description: string, ...examples: string[]): Command {
  const [name, ...operands] = usage.split(' ')
  const created = new Command(name).description(description).configureHelp({ showGlobalOptions: true })
  for (const operand of operands) created.argument(operand)
  return created.addHelpText('after', `\nExamples:\n${examples.map((example) => `  spanledger ${example}`).join('\n')}`)
}

export function withPeriod(target: Command, fallback = 'last-week'): Command {
  return target
    .option(
      '--period <name>',
      `this-week, last-week, this-month, last-month, 7d, 2026-09, 2026-W38 or all (default: ${fallback})`,
    )
    .option('--from <date>', 'the start, inclusive')
    .option('--to <date>', 'the end, exclusive')
    .option('--tz <zone>', "an IANA time zone (default: the settings')")
}

/** What every question about cost takes: a period, filters and a format. */
export function asQuestion(target: Command, fallbackPeriod?: string): Command {
  return withPeriod(target, fallbackPeriod).addOption(whereOption()).addOption(formatOption())
}

export function whereOption(): Option {
  return new Option(
    '--where <filter>',
    'tenant=acme, tenant!=acme, or tenant= for the unattributed; repeatable',
  ).argParser((filter: string, earlier: string[] = []) => [...earlier, filter])
}

export function formatOption(): Option {
  return new Option('--format <format>', 'how to print the result').choices(['table', 'json', 'csv']).default('table')
}

export function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('A port is a number up to 65535.')
  return Number(text)
}

/** Where a command is aimed. A flag beats the environment, which beats the default. */
export function targetOf(from: Command): Target {
  const options = from.optsWithGlobals<{ data: string; clickhouse: string; url: string }>()
  const given = (source: string): string[] =>
    (['url', 'clickhouse', 'data'] as const).filter(
      (name) => options[name] && from.getOptionValueSourceWithGlobals(name) === source,
    )
  if (given('cli').length > 1) throw new UserError('Give only one of --data, --clickhouse and --url.')
  const [chosen] = [...given('cli'), ...given('env')]
  if (chosen === 'url') return { url: options.url }
  return chosen === 'clickhouse'
    ? { clickhouseUrl: options.clickhouse }
    : { dataDirectory: options.data || '.spanledger' }
}

export function loginName(): string | undefined {
  return process.env.USER || process.env.USERNAME || undefined
}

export function settingsFileOf(from: Command): SettingsFile | undefined {
  const fileName = from.optsWithGlobals<{ config?: string }>().config
  if (!fileName) return undefined
  try {
    return { text: readFileSync(fileName, 'utf8'), fileName, by: loginName() }
  } catch (error) {
    throw new UserError(`Cannot read the settings file ${fileName}: ${messageOf(error)}`)
  }
}
