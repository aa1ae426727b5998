import { ClickHouseError } from '@clickhouse/client'
import { messageOf, UserError } from '../../config/errors.ts'
import type { ServerAddress } from './server-address.ts'

const SIGN_IN_FAILURES = ['AUTHENTICATION_FAILED', 'REQUIRED_PASSWORD', 'UNKNOWN_USER', 'WRONG_PASSWORD']

export function isClickHouseError(error: unknown, ...types: string[]): error is ClickHouseError {
  return error instanceof ClickHouseError && types.includes(error.type ?? '')
}

/** Words a failure to reach the server, or to be let in. The failure of a statement stays as it is. */
export function explainFailure(error: unknown, { origin, username }: ServerAddress): unknown {
  if (isClickHouseError(error, ...SIGN_IN_FAILURES)) {
    return new UserError(
      `ClickHouse at ${origin} refused the user "${username}". Check the user and the password.`,
      'unavailable',
    )
  }
  if (isClickHouseError(error, 'ACCESS_DENIED')) {
    return new UserError(`ClickHouse at ${origin} refused the user ${error.message.trim()}`, 'unavailable')
  }
  if (error instanceof ClickHouseError) return error
  const code = (error as NodeJS.ErrnoException).code ?? ''
  // Failing on each of several addresses gives a code and no message.
  const cause = messageOf(error).trim().split('\n')[0]?.slice(0, 200) || code
  return new UserError(`Cannot reach ClickHouse at ${origin}: ${cause}. ${remedyFor(code)}`, 'unavailable')
}

function remedyFor(code: string): string {
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') return 'Use a host name that is in its certificate.'
  if (/SELF_SIGNED|UNABLE_TO_/.test(code)) return 'To trust a private CA, name its PEM file in NODE_EXTRA_CA_CERTS.'
  return 'Check that it is running, and that the URL has its HTTP port: usually 8123, or 8443 with https.'
}
