import { MINUTE_MS } from '../../schema/calendar.ts'
import { keyOf } from '../log/keys.ts'
import { STRAY_WINDOW_MS } from '../settle/duplicates.ts'
import type { Step } from '../settle/step.ts'
import type { IndexNotes } from './index-notes.ts'

/*
 * The index notes each minute that has a stray call. Calls far from any stray cannot have a copy in another
 * trace, which spares most warehouses the search for one.
 */

const REACH = Math.ceil(STRAY_WINDOW_MS / MINUTE_MS)

function strayKeyOf(minute: number): number {
  return keyOf(`stray ${minute}`)
}

export function minuteOf(step: Step): number {
  return Math.floor(step.span.startMs / MINUTE_MS)
}

/** The minutes in which a copy of a call from these minutes could start. */
export function around(minutes: Iterable<number>): Set<number> {
  const near = new Set<number>()
  for (const minute of minutes) for (let offset = -REACH; offset <= REACH; offset++) near.add(minute + offset)
  return near
}

/** Those of the minutes that have no stray within reach. */
export async function clearMinutes(notes: IndexNotes, minutes: ReadonlySet<number>): Promise<Set<number>> {
  const keys = new Map([...around(minutes)].map((minute) => [minute, strayKeyOf(minute)]))
  await notes.lookUp(keys.values())
  const exposed = around([...keys].filter(([, key]) => notes.has(key, 'stray')).map(([minute]) => minute))
  return new Set([...minutes].filter((minute) => !exposed.has(minute)))
}

/** The calls' minutes must have been through `clearMinutes`. */
export function noteStrays(notes: IndexNotes, calls: readonly Step[]): void {
  for (const minute of new Set(calls.filter((call) => call.stray).map(minuteOf)))
    notes.note(strayKeyOf(minute), 'stray', 0)
}
