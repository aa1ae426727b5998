import type { Command } from 'commander'
import { parseResponse } from 'hono/client'
import { plural } from '../../text/words.ts'
import { awaitReplay, withApi } from '../connect.ts'
import { command, type FormatOptions, formatOption } from '../options.ts'
import { print } from '../output/print.ts'

export const rebuildCommand = command('rebuild', 'derive every step and rollup again from the span log', 'rebuild')
  .addOption(formatOption())
  .action(({ format }: FormatOptions, self: Command) =>
    withApi(self, async (api) => {
      const rebuilt = await parseResponse(api.rebuild.$post())
      await awaitReplay(api)
      print(format, {
        json: rebuilt,
        csv: () => ({ columns: ['spans'], records: [rebuilt] }),
        table: () => [`Settled ${plural(rebuilt.spans, 'span')} again.`],
      })
    }),
  )
