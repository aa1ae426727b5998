import type { QueryContext } from '../queries/context.ts'
import { dataExtent } from '../queries/extent.ts'
import { plural } from '../text/words.ts'
import { grouped } from './formats/columns.ts'
import { bytesOf, type Format } from './formats/format.ts'
import { periodTitle } from './formats/notes.ts'
import { unpricedCalls } from './statement/account.ts'
import { daysOf } from './statement/basis.ts'
import { fixed } from './statement/rounding.ts'
import type { Statement } from './statement/statement.ts'

/** A statement as a download. A failure on the way breaks the stream off, so it never passes for a whole file. */
export async function download(asker: QueryContext, statement: Statement, format: Format): Promise<Response> {
  const { basis, view } = statement
  const tenant = view.audience?.replace(/[^\w-]+/g, '_').slice(0, 60)
  const name = ['statement', basis.month ?? daysOf(basis).join('-to-'), tenant].filter(Boolean).join('-')
  const disposition = format.extension === 'html' ? 'inline' : 'attachment'
  const bytes = bytesOf(statement, format)
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const next = await bytes.next()
      if (next.done) controller.close()
      else controller.enqueue(next.value)
    },
    cancel: async () => void (await bytes.return(undefined)),
  })
  return new Response(body, {
    headers: {
      'Content-Type': format.contentType,
      'Content-Disposition': `${disposition}; filename="${name}.${format.extension}"`,
      'Spanledger-Notice': await noticeOf(asker, statement),
    },
  })
}

/** What the person at a terminal should know of the file without opening it. It holds no user's text. */
async function noticeOf(asker: QueryContext, { basis, close, accounts, total }: Statement): Promise<string> {
  const title = `${periodTitle(basis)} (${close ? 'closed' : 'open'})`
  if (accounts.length === 0) {
    const extent = await dataExtent(asker)
    const days = extent && daysOf({ ...extent, timezone: asker.settings.timezone })
    return `${title} has no lines. ${days ? `There is data from ${days.join(' to ')}.` : 'There is no data yet.'}`
  }
  const unpriced = unpricedCalls(accounts)
  const left = unpriced > 0 ? ` Not in the total: ${plural(unpriced, 'unpriced call')}.` : ''
  return `${title}: ${grouped(fixed(total, basis.digits))} ${basis.currency}.${left}`
}
