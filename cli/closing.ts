import type { Command } from 'commander'
import type { PeriodRecord } from '../billing/close/periods.ts'
import { UserError } from '../config/errors.ts'
import { type FormatOptions, loginName } from './options.ts'
import { print } from './output/print.ts'

export interface SignatureOptions {
  by?: string
  reason?: string
}

export function withSignature(target: Command): Command {
  return target
    .option('--by <name>', 'who does it (default: your login name)')
    .option('--reason <text>', 'why, for the record')
}

export function signatureOf({ by, reason }: SignatureOptions): SignatureOptions {
  return { by: by ?? loginName(), reason }
}

/** The month goes in the path, where a slash would name another route. */
export function monthParam(typed: string): { month: string } {
  if (!/^\d+[-/.]\d+$/.test(typed.trim())) throw new UserError(`"${typed}" is not a month. Write it like 2026-09.`)
  return { month: typed.trim().replace('/', '-') }
}

export function printRecord({ format }: FormatOptions, record: PeriodRecord, lines: string[]): void {
  print(format, {
    json: record,
    csv: () => ({ columns: Object.keys(record), records: [record] }),
    table: () => [lines.join('\n')],
  })
}
