import type { ReactNode } from 'react'
import { displayUsd } from '../../../text/money.ts'
import { api, useAnswer } from '../../kit/api.ts'
import { titleOf } from '../../kit/format.ts'
import { Notice } from '../../kit/layout.tsx'

/** The waste in one run, if it has any. */
export function RunFindings({ id }: { id: string }): ReactNode {
  const { data, error, isPlaceholderData } = useAnswer(api.waste, { query: { run: id, limit: '10' } })
  if (error) return <Notice tone="bad">This run could not be checked for waste. {error.message}</Notice>
  if (isPlaceholderData) return null
  return data?.findings.map(({ kind, run, business_path, agent, wasted_usd, unpriced, evidence, fix }) => (
    <Notice key={JSON.stringify([kind, run, business_path, agent])} tone="warning">
      <strong>
        {titleOf(kind)}
        {agent && ` in ${agent}`}
        {!unpriced && `, about ${displayUsd(wasted_usd)}`}.
      </strong>{' '}
      {evidence}
      <p className="muted">{fix}</p>
    </Notice>
  ))
}
