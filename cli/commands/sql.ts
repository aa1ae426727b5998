import { text as readAll } from 'node:stream/consumers'
import type { Command } from 'commander'
import { parseResponse } from 'hono/client'
import { UserError } from '../../config/errors.ts'
import type { SqlColumn, SqlResult } from '../../queries/sql.ts'
import { plural } from '../../text/words.ts'
import { withApi } from '../connect.ts'
import { command, type FormatOptions, formatOption } from '../options.ts'
import { print } from '../output/print.ts'
import { type TableColumn, table } from '../output/table.ts'
import { aside } from '../output/terminal.ts'

interface Options extends FormatOptions {
  timeout: number
}

const NUMERIC = /^((Nullable|LowCardinality)\()*(U?Int\d|Float|Decimal)/

export const sqlCommand = command(
  'sql [select]',
  'run one read-only SELECT, given here or on standard input',
  'sql "SELECT week, cost_usd FROM cost_weekly ORDER BY week"',
  'sql "SELECT name FROM system.tables WHERE database = currentDatabase()"',
  'sql --format csv < question.sql',
)
  .option('--timeout <seconds>', 'stop the query after this long', Number, 30)
  .addOption(formatOption())
  // A statement may begin with a `--` comment.
  .allowUnknownOption()
  .action(async (given: string | undefined, { format, timeout }: Options, self: Command) => {
    if (given === undefined && process.stdin.isTTY)
      throw new UserError('Give a SELECT, in quotes or on standard input.')
    const query = given === undefined || given === '-' ? await readAll(process.stdin) : given
    const result: SqlResult = await withApi(self, (api) => parseResponse(api.sql.$post({ json: { query, timeout } })))
    const { columns, rows } = result
    print(format, {
      json: result,
      csv: () => ({ columns: columns.map(({ name }) => name), records: rows }),
      table: () => [table(columns.map(tableColumn), rows), aside(plural(rows.length, 'row'))],
    })
  })

function tableColumn({ name, type }: SqlColumn): TableColumn<Record<string, unknown>> {
  return {
    title: name,
    figures: NUMERIC.test(type),
    cell: ({ [name]: value }) => (typeof value === 'string' ? value : value === null ? 'NULL' : JSON.stringify(value)),
  }
}
