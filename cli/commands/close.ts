import type { Command } from 'commander'
import { parseResponse } from 'hono/client'
import type { MonthStatus } from '../../billing/close/periods.ts'
import { UserError } from '../../config/errors.ts'
import { displayAmount } from '../../text/money.ts'
import type { Client } from '../client.ts'
import { monthParam, printRecord, type SignatureOptions, signatureOf, withSignature } from '../closing.ts'
import { withApi } from '../connect.ts'
import { command, type FormatOptions, formatOption } from '../options.ts'
import { print } from '../output/print.ts'
import { withStopwatch } from '../output/progress.ts'
import { table } from '../output/table.ts'
import { aside, heading } from '../output/terminal.ts'

interface Options extends FormatOptions, SignatureOptions {
  force?: boolean
  list?: boolean
}

export const closeCommand = withSignature(
  command(
    'close [month]',
    "freeze a finished month's statement",
    'close 2026-09',
    'close 2026-09 --force',
    'close --list',
  ),
)
  .option('--force', 'close although some calls are unpriced')
  .option('--list', 'show which months are closed, and every close and reopen')
  .addOption(formatOption())
  .action(async (month: string | undefined, options: Options, self: Command) => {
    if ((month === undefined) !== (options.list === true)) {
      throw new UserError('Name a month, as in spanledger close 2026-09, or see them with spanledger close --list.')
    }
    await withApi(self, async (api) => {
      if (month === undefined) return list(api, options)
      const json = { ...signatureOf(options), force: options.force }
      const record = await withStopwatch('Closing', () =>
        parseResponse(api.periods[':month'].close.$post({ param: monthParam(month), json })),
      )
      printRecord(options, record, [
        `Closed ${record.month} at ${displayAmount(record.total, record.currency)}. Later changes will be adjustments.`,
        aside(`SHA-256 of spanledger export --period ${record.month}: ${record.sha256}`),
      ])
    })
  })

async function list(api: Client, { format }: Options): Promise<void> {
  const answer = await parseResponse(api.periods.$get())
  const { periods, history } = answer
  const totalOf = ({ close }: MonthStatus): string => (close ? displayAmount(close.total, close.currency) : '')
  print(format, {
    json: answer,
    csv: () => ({
      columns: ['at', 'action', 'month', 'by', 'reason', 'currency', 'total', 'sha256'],
      records: history,
    }),
    table: () => [
      table(
        [
          { title: 'Month', cell: ({ month }) => month },
          { title: 'Status', cell: ({ status }) => status },
          { title: 'Total', cell: totalOf, figures: true },
        ],
        periods,
      ),
      history.length > 0 && heading('History'),
      history.length > 0 &&
        table(
          [
            { title: 'When', cell: ({ at }) => at },
            { title: 'What', cell: ({ action, month }) => `${action} ${month}` },
            { title: 'Who', cell: ({ by }) => by },
            { title: 'Why', cell: ({ reason }) => reason },
          ],
          history,
        ),
    ],
  })
}
