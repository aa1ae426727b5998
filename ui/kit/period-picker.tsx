import './period-picker.css'
import type { UseQueryResult } from '@tanstack/react-query'
import dayjs from 'dayjs'
import { Calendar, Check, ChevronLeft, ChevronRight } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { displayPeriod } from '../../text/words.ts'
import { type Answer, api, useAnswer } from './api.ts'
import { Button, Field } from './controls.tsx'
import { Badge } from './layout.tsx'
import { Popover } from './popover.tsx'
import { usePeriod } from './scope.ts'
import { type UrlChanges, useUrlState } from './url-state.ts'

export type PeriodFacts = Answer<typeof api.period.$get>

const PRESETS = new Map([
  ['today', 'Today'],
  ['yesterday', 'Yesterday'],
  ['this-week', 'This week'],
  ['last-week', 'Last week'],
  ['this-month', 'This month'],
  ['last-month', 'Last month'],
  ['7d', 'Last 7 days'],
  ['30d', 'Last 30 days'],
  ['90d', 'Last 90 days'],
  ['all', 'All time'],
])

/** The URL's period as the server reads it: its ends, its time zone, and whether it has ended. */
export function usePeriodFacts(fallback?: string): UseQueryResult<PeriodFacts> {
  return useAnswer(api.period, { query: usePeriod(fallback) })
}

/** The changes to the URL that choose a period. */
export function periodChanges({ period, from, to }: { period?: string; from?: string; to?: string }): UrlChanges {
  return { period, from, to }
}

/** Keeps the period in the URL; read it with `usePeriod` or `useScope`, given the same fallback. */
export function PeriodPicker({ fallback = 'last-week' }: { fallback?: string }): ReactNode {
  const { update } = useUrlState()
  const { period } = usePeriod(fallback)
  // The API's own default goes unsaid, so that the answer is shared with the page.
  const { data: facts, isPlaceholderData } = usePeriodFacts(fallback === 'last-week' ? undefined : fallback)
  const preset = PRESETS.get(period ?? '')
  const step = (label: string, icon: typeof Calendar, target: PeriodFacts['later'] | undefined): ReactNode => (
    <Button
      icon={icon}
      aria-label={label}
      disabled={!target}
      onClick={() => target && !isPlaceholderData && update(periodChanges(target))}
    />
  )
  const trigger = (
    <Button icon={Calendar}>
      <span className="visually-hidden">Period: </span>
      {preset ?? (facts ? '' : 'Choose dates')}
      {facts && <span className={preset ? 'truncate muted' : 'truncate'}>{displayPeriod(facts, facts.timezone)}</span>}
      {facts?.unfinished && period !== 'all' && <Badge tone="info">Unfinished</Badge>}
    </Button>
  )
  return (
    <div className="period-picker">
      {step('Previous period', ChevronLeft, facts?.earlier)}
      <Popover label="Period" trigger={trigger} align="end">
        {(close) => {
          const choose = (changes: UrlChanges): void => {
            update(changes)
            close()
          }
          return (
            <div className="period-menu">
              <div className="period-presets">
                {[...PRESETS].map(([name, label]) => (
                  <button
                    key={name}
                    type="button"
                    className="menu-item"
                    aria-pressed={name === period}
                    onClick={() => choose(periodChanges({ period: name }))}
                  >
                    {label}
                    {name === period && <Check />}
                  </button>
                ))}
              </div>
              <CustomDates facts={facts} choose={choose} />
            </div>
          )
        }}
      </Popover>
      {step('Next period', ChevronRight, facts?.later)}
    </div>
  )
}

function CustomDates(props: { facts: PeriodFacts | undefined; choose(changes: UrlChanges): void }): ReactNode {
  const { facts, choose } = props
  const [first, setFirst] = useState(facts?.first_day ?? '')
  const [last, setLast] = useState(facts?.last_day ?? '')
  const apply = (): void => choose(periodChanges({ from: first, to: dayjs(last).add(1, 'day').format('YYYY-MM-DD') }))
  return (
    <form className="period-dates" action={apply}>
      <Field label="First day" type="date" required value={first} onChange={({ target }) => setFirst(target.value)} />
      <Field
        label="Last day"
        type="date"
        required
        min={first}
        value={last}
        onChange={({ target }) => setLast(target.value)}
      />
      <span className="muted truncate">{facts && `Days in ${facts.timezone}`}</span>
      <Button type="submit" variant="primary">
        Apply
      </Button>
    </form>
  )
}
