import { setImmediate as breathe } from 'node:timers/promises'
import { plural } from '../text/words.ts'
import { grouped } from './formats/columns.ts'
import type { Format } from './formats/format.ts'
import { periodTitle } from './formats/notes.ts'
import { unpricedCalls } from './statement/account.ts'
import { daysOf } from './statement/basis.ts'
import { fixed } from './statement/rounding.ts'
import type { Statement } from './statement/statement.ts'

/** A statement as a download. A failure on the way breaks the stream off, so it never passes for a whole file. */
export function download(statement: Statement, format: Format): Response {
  const { basis, view } = statement
  const tenant = view.audience?.replace(/[^\w-]+/g, '_').slice(0, 60)
  const name = ['statement', basis.month ?? daysOf(basis).join('-to-'), tenant].filter(Boolean).join('-')
  const disposition = format.extension === 'html' ? 'inline' : 'attachment'
  return new Response(bytesOf(statement, format), {
    headers: {
      'Content-Type': format.contentType,
      'Content-Disposition': `${disposition}; filename="${name}.${format.extension}"`,
      'Spanledger-Notice': noticeOf(statement),
    },
  })
}

/** What the person at a terminal should know of the file without opening it. It holds no user's text. */
function noticeOf({ basis, close, accounts, total }: Statement): string {
  const title = `${periodTitle(basis)} (${close ? 'closed' : 'open'})`
  if (accounts.length === 0) return `${title} has no lines. Run spanledger status for the days that hold data.`
  const unpriced = unpricedCalls(accounts)
  const left = unpriced > 0 ? ` Not in the total: ${plural(unpriced, 'unpriced call')}.` : ''
  return `${title}: ${grouped(fixed(total, basis.digits))} ${basis.currency}.${left}`
}

async function* bytesOf(statement: Statement, format: Format): AsyncGenerator<Uint8Array> {
  for await (const chunk of format.write(statement)) {
    yield typeof chunk === 'string' ? Buffer.from(chunk) : chunk
    // Writing waits for nothing, so it would otherwise keep the server from its other requests.
    await breathe()
  }
}
