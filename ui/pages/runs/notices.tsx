import type { ReactNode } from 'react'
import { plural } from '../../../text/words.ts'
import { Notice } from '../../kit/layout.tsx'

/** What the figures on a page leave out. */
export function LeftOut({
  unpricedCalls,
  expiredDays = 0,
}: {
  unpricedCalls: number
  expiredDays?: number
}): ReactNode {
  return (
    <>
      {unpricedCalls > 0 && (
        <Notice tone="warning">These costs leave out {plural(unpricedCalls, 'unpriced call')}.</Notice>
      )}
      {expiredDays > 0 && <Notice>Left out: {plural(expiredDays, 'day')} whose spans have expired.</Notice>}
    </>
  )
}
