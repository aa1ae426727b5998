import { type Command, Option } from 'commander'
import { parseResponse } from 'hono/client'
import type { Role, StoredKey } from '../../queries/keys.ts'
import { withApi } from '../connect.ts'
import { command, type FormatOptions, formatOption } from '../options.ts'
import { print } from '../output/print.ts'
import { table } from '../output/table.ts'
import { note, printable } from '../output/terminal.ts'

type Key = Omit<StoredKey, 'hash'>

interface CreateOptions extends FormatOptions {
  role: Role
  tenant?: string
}

const COLUMNS = ['id', 'name', 'role', 'tenant', 'created_at', 'revoked'] satisfies (keyof Key)[]
const ROLES = ['ingest', 'viewer', 'admin'] satisfies Role[]
const CREATE_EXAMPLES = ['keys create collector --role ingest', 'keys create acme-portal --role viewer --tenant acme']

const create = command('create [name]', 'make a key and show it, this once', ...CREATE_EXAMPLES)
  .addOption(new Option('--role <role>', 'what the key may do').choices(ROLES).makeOptionMandatory())
  .option('--tenant <tenant>', 'the one tenant that a viewer may see')
  .addOption(formatOption())
  .action(async (name: string | undefined, { role, tenant, format }: CreateOptions, self: Command) => {
    const made = await withApi(self, (api) => parseResponse(api.keys.$post({ json: { name, role, tenant } })))
    note(`Made the ${role} key "${made.name}". Keep it now: it is not shown again. Every request needs a key.`)
    // The key alone, so that a script can capture it.
    print(format, {
      json: made,
      csv: () => ({ columns: [...COLUMNS, 'key'], records: [made] }),
      table: () => [made.key],
    })
  })

const list = command('list', 'show the keys, without their secrets', 'keys list')
  .addOption(formatOption())
  .action(async ({ format }: FormatOptions, self: Command) => {
    const answer = await withApi(self, (api) => parseResponse(api.keys.$get()))
    print(format, {
      json: answer,
      csv: () => ({ columns: COLUMNS, records: answer.keys }),
      table: () => [answer.keys.length > 0 ? keysTable(answer.keys) : 'No keys. Make one with spanledger keys create.'],
    })
  })

const revoke = command('revoke <id-or-name>', 'end a key and the sign-ins made with it', 'keys revoke collector')
  .addOption(formatOption())
  .action(async (id: string, { format }: FormatOptions, self: Command) => {
    const param = { id: encodeURIComponent(id) }
    const key = await withApi(self, (api) => parseResponse(api.keys[':id'].$delete({ param })))
    print(format, {
      json: key,
      csv: () => ({ columns: COLUMNS, records: [key] }),
      table: () => [printable(`Revoked the ${key.role} key "${key.name}".`)],
    })
  })

export const keysCommand = command('keys', 'create, list and revoke access keys', ...CREATE_EXAMPLES, 'keys list')
  .addCommand(create)
  .addCommand(list)
  .addCommand(revoke)

function keysTable(keys: readonly Key[]): string {
  return table<Key>(
    [
      { title: 'Id', cell: ({ id }) => id },
      { title: 'Name', cell: ({ name }) => name },
      { title: 'Role', cell: ({ role }) => role },
      { title: 'Tenant', cell: ({ tenant }) => tenant ?? '' },
      { title: 'Created', cell: ({ created_at }) => created_at.slice(0, 10) },
      { title: 'Status', cell: ({ revoked }) => (revoked ? 'revoked' : 'active') },
    ],
    keys,
  )
}
