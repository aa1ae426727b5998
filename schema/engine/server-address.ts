import { UserError } from '../../config/errors.ts'

export interface ServerAddress {
  /** Safe to show: it has no user or password. */
  origin: string
  username: string
  password: string
  database: string
}

/** No message repeats the text, which may hold a password. */
export function parseServerUrl(text: string, defaultDatabase: string): ServerAddress {
  const url = URL.parse(text.trim())
  const database = url?.pathname.replace(/^\/|\/$/g, '') || defaultDatabase
  const malformed = new UserError(
    'The ClickHouse URL must look like https://user:password@host:8443/database, with the HTTP port, and a database ' +
      'name of letters, digits and _. Percent-encode any / ? # % in the password, or put it in CLICKHOUSE_PASSWORD.',
  )
  if (!url || !/^https?:$/.test(url.protocol) || url.search || url.hash || !/^[a-z_]\w*$/i.test(database)) {
    throw malformed
  }
  try {
    const username = decodeURIComponent(url.username) || 'default'
    const password = decodeURIComponent(url.password) || (process.env.CLICKHOUSE_PASSWORD ?? '')
    return { origin: url.origin, username, password, database }
  } catch {
    throw malformed
  }
}
