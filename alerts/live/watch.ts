import type { Settings } from '../../config/settings.ts'
import type { QueryContext } from '../../queries/context.ts'
import { DAY_MS, MINUTE_MS } from '../../schema/calendar.ts'
import type { Warehouse } from '../../schema/warehouse.ts'
import type { Finding } from '../finding.ts'
import { scanAhead } from '../history/scans.ts'
import { LISTED_DAYS } from '../list.ts'
import { dueDigest } from '../rules/digest.ts'
import { NORM_DAYS, RATE_RULES } from '../rules/jump.ts'
import { Outbox } from '../webhooks/outbox.ts'
import { Changes, type Round } from './changes.ts'
import { Duty, type Pace } from './duty.ts'
import { RateWatch } from './rate-watch.ts'
import { RunWatch } from './run-watch.ts'
import { watchSpend } from './spend-watch.ts'

const PROMPT: Pace = { share: 0.03, shortestRestMs: 0, longestRestMs: 5_000 }
const STEADY: Pace = { share: 0.005, shortestRestMs: 0, longestRestMs: 30_000 }
const RARE: Pace = { share: 0.005, shortestRestMs: MINUTE_MS, longestRestMs: 10 * MINUTE_MS }

/** Applies one set of settings to the spans as they settle. It begins by going over all that is still live. */
export class Watch {
  readonly settings: Settings
  readonly #outbox: Outbox
  readonly #baseUrl: string
  readonly #duties: Duty[]

  constructor(warehouse: Warehouse, settings: Settings, servedUrl: string) {
    this.settings = settings
    this.#baseUrl = settings.public_url ?? servedUrl
    this.#outbox = new Outbox(warehouse, settings.alerts.webhooks)
    const context = (): QueryContext => ({ db: warehouse.db, settings, tenant: null, now: Date.now() })
    const firing = (pace: Pace, look: (context: QueryContext, rounds: readonly Round[]) => Promise<Finding[]>): Duty =>
      new Duty(pace, async (rounds) => this.#outbox.fire(await look(context(), rounds)))

    const [changes, runs] = [new Changes(), new RunWatch()]
    const rates = RATE_RULES.map((rule) => new RateWatch(warehouse, rule))
    const followers = [
      firing(PROMPT, (...asked) => runs.look(...asked)),
      firing({ ...STEADY, share: 0.01 }, watchSpend),
      ...rates.map((watch) => firing(STEADY, (...asked) => watch.look(...asked))),
    ]
    const poll = new Duty({ ...PROMPT, share: 0.01 }, async () => {
      const rounds = await changes.next(context())
      for (const duty of followers) duty.notify(rounds)
    })
    const history = new Duty(RARE, () => {
      const now = Date.now()
      return scanAhead(warehouse, settings.alerts, { from: now - (LISTED_DAYS + NORM_DAYS) * DAY_MS, to: now })
    })
    this.#duties = [poll, ...followers, firing(RARE, dueDigest), history]
  }

  async turn(): Promise<void> {
    for (const duty of this.#duties) {
      await duty.runIfDue()
      this.#outbox.deliver(this.#baseUrl)
    }
  }

  close(): Promise<void> {
    return this.#outbox.close()
  }
}
