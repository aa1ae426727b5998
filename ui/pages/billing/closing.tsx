import { useMutation } from '@tanstack/react-query'
import { Lock, LockOpen } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { displayAmount } from '../../../text/money.ts'
import { plural } from '../../../text/words.ts'
import { api, queryClient, useAnswer } from '../../kit/api.ts'
import { Button, Field } from '../../kit/controls.tsx'
import { displayDay, displayMonth } from '../../kit/format.ts'
import { Notice } from '../../kit/layout.tsx'
import { Popover } from '../../kit/popover.tsx'
import { useAccess } from '../../kit/session.ts'
import type { Preview } from './statement.ts'

/** Where a month stands, and the button that closes or reopens it. Other periods have neither. */
export function CloseNotice({ preview }: { preview: Preview }): ReactNode {
  const { isAdmin } = useAccess()
  const month = useAnswer(api.periods, {}).data?.periods.find(({ month }) => month === preview.period)
  if (month === undefined) return null
  const [name, { closed }] = [displayMonth(month.month), preview]
  const mayAct = isAdmin && (closed ? month.latest : month.finished)
  const trigger = (
    <Button variant={closed ? 'secondary' : 'primary'} icon={closed ? LockOpen : Lock}>
      {closed ? 'Reopen' : 'Close'} {name}
    </Button>
  )
  const action = mayAct && (
    <Popover label={`${closed ? 'Reopen' : 'Close'} ${name}`} trigger={trigger} align="end">
      {(dismiss) => <Confirmation preview={preview} dismiss={dismiss} />}
    </Popover>
  )
  return (
    <Notice tone={closed ? 'good' : 'neutral'} action={action}>
      {closed &&
        `Closed by ${closed.by} on ${displayDay(closed.at)}. What changes now is adjusted on the next open month.`}
      {!closed && month.finished && `${name} is over but still open, so late spans and new prices can change it.`}
      {!closed && !month.finished && `${name} is not over yet. This is the statement so far.`}
    </Notice>
  )
}

function Confirmation({ preview, dismiss }: { preview: Preview; dismiss(): void }): ReactNode {
  const { period, closed, total, currency, unpriced_calls } = preview
  const [reason, setReason] = useState('')
  const [force, setForce] = useState(false)
  const { mutate, isPending, error } = useMutation({
    async mutationFn() {
      const [route, param] = [api.periods[':month'], { month: period }]
      await (closed
        ? route.reopen.$post({ param, json: { reason } })
        : route.close.$post({ param, json: { reason, force } }))
      dismiss()
    },
    onSettled: () => queryClient.invalidateQueries(),
  })
  return (
    <form
      className="billing-confirmation stack"
      onSubmit={(event) => {
        event.preventDefault()
        if (!isPending) mutate()
      }}
    >
      <p>
        {closed
          ? 'The statement will follow usage and settings again, so it may differ from the files already sent.'
          : `This freezes the statement at ${displayAmount(total, currency)}, with its prices, rules and exchange rate.`}
      </p>
      {!closed && unpriced_calls > 0 && (
        <label className="billing-check">
          <input type="checkbox" required checked={force} onChange={({ target }) => setForce(target.checked)} />
          Close despite {plural(unpriced_calls, 'unpriced call')}
        </label>
      )}
      <Field
        label="Note for the record"
        maxLength={1000}
        value={reason}
        onChange={({ target }) => setReason(target.value)}
      />
      {error && <Notice tone="bad">{error.message}</Notice>}
      <Button type="submit" variant={closed ? 'danger' : 'primary'} aria-busy={isPending}>
        {isPending ? 'Working…' : closed ? 'Reopen the month' : 'Close the month'}
      </Button>
    </form>
  )
}
