import type { Command } from 'commander'
import { parseResponse } from 'hono/client'
import { displayCount } from '../../text/words.ts'
import { withApi } from '../connect.ts'
import { command, type FormatOptions, formatOption } from '../options.ts'
import { print } from '../output/print.ts'
import { fields } from '../output/table.ts'
import { warning } from '../output/terminal.ts'

export const statusCommand = command(
  'status',
  'what the warehouse holds, and what reports do not show yet',
  'status',
  'status --format json',
)
  .addOption(formatOption())
  .action(async ({ format }: FormatOptions, self: Command) => {
    const status = await withApi(self, (api) => parseResponse(api.status.$get({ query: {} })))
    print(format, {
      json: status,
      csv: () => ({ columns: Object.keys(status), records: [status] }),
      table: () => [
        fields([
          ['Version', `${status.version}, ${status.engine} ClickHouse`],
          ['Data', status.first_day ? `${status.first_day} to ${status.last_day} (${status.timezone})` : 'none yet'],
          ['Spans received', displayCount(status.logged_spans)],
          ['Spans pending', displayCount(status.pending_spans)],
        ]),
        status.expired_before !== null && `Only daily totals remain of the days before ${status.expired_before}.`,
        status.ingest_refusal !== null && warning(`New spans are refused. ${status.ingest_refusal}`),
        status.worker_failure !== null &&
          status.worker_failure !== status.ingest_refusal &&
          warning(`Settling is failing: ${status.worker_failure}`),
      ],
    })
  })
