import type { Command } from 'commander'
import { parseResponse } from 'hono/client'
import { monthParam, printRecord, type SignatureOptions, signatureOf, withSignature } from '../closing.ts'
import { withApi } from '../connect.ts'
import { command, type FormatOptions, formatOption } from '../options.ts'

export const reopenCommand = withSignature(
  command('reopen <month>', 'take back the latest close', 'reopen 2026-09 --reason "wrong exchange rate"'),
)
  .addOption(formatOption())
  .action(async (month: string, options: FormatOptions & SignatureOptions, self: Command) => {
    await withApi(self, async (api) => {
      const request = { param: monthParam(month), json: signatureOf(options) }
      const record = await parseResponse(api.periods[':month'].reopen.$post(request))
      printRecord(options, record, [`Reopened ${record.month}. Its statement follows usage and settings again.`])
    })
  })
