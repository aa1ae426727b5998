import { afterAll } from 'vitest'

/** Far from the end of a day, a week and a month. */
const WEDNESDAY_NOON = '2027-01-13T12:00:00Z'

const realNow = Date.now

/**
 * Has `Date.now` run on from this time until the file ends, for tests that send spans of the present. Call it before
 * a warehouse is opened: the ClickHouse client dates its sockets by this clock.
 */
export function setClock(time = WEDNESDAY_NOON): void {
  const offset = Date.parse(time) - realNow()
  Date.now = () => realNow() + offset
  afterAll(() => {
    Date.now = realNow
  })
}

/** For a process whose clock cannot be set: a time zone in which it is about noon. */
export function zoneAtNoon(): string {
  // These zones are named by how far they are behind UTC.
  const behind = new Date().getUTCHours() - 12
  return `Etc/GMT${behind < 0 ? '' : '+'}${behind}`
}
