import type { Command } from 'commander'
import { parseResponse } from 'hono/client'
import type { SettingsEvent } from '../../queries/settings-history.ts'
import { withApi } from '../connect.ts'
import { command, type FormatOptions, formatOption } from '../options.ts'
import { print } from '../output/print.ts'
import { fields, table } from '../output/table.ts'
import { heading } from '../output/terminal.ts'

export const settingsCommand = command(
  'settings [section]',
  'the settings in force, and who changed each',
  'settings',
  'settings billing',
  'settings --config spanledger.yaml',
)
  .addOption(formatOption())
  .action(async (section: string | undefined, { format }: FormatOptions, self: Command) => {
    const query = section === undefined ? {} : { section }
    const answer = await withApi(self, (api) => parseResponse(api.settings.$get({ query })))
    const { settings, changes } = answer
    print(format, {
      json: answer,
      csv: () => ({ columns: ['at', 'by', 'file', 'setting', 'before', 'after'], records: changes }),
      table: () => [
        settings.length === 0
          ? 'The defaults are in force. Change them with --config FILE.'
          : fields(settings.map(({ setting, value }) => [setting, value])),
        changes.length > 0 && heading('Changes'),
        changes.length > 0 &&
          table(
            [
              { title: 'When', cell: ({ at }) => at },
              { title: 'Who', cell: ({ by }) => by },
              { title: 'Setting', cell: ({ setting }) => setting },
              { title: 'Change', cell: described },
            ],
            changes,
          ),
      ],
    })
  })

function described({ before, after }: SettingsEvent): string {
  if (before === null) return `added ${after}`
  return after === null ? `removed ${before}` : `${before} to ${after}`
}
