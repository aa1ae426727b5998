import type { ReactNode } from 'react'
import { displayAmount } from '../../../text/money.ts'

/** An amount that the statement has already rounded. */
export function Amount({ value, currency }: { value: string; currency: string }): ReactNode {
  return (
    <data className={Number(value) === 0 ? 'number muted' : 'number'} value={value}>
      {displayAmount(value, currency).replace('-', '−')}
    </data>
  )
}
