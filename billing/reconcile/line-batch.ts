import { hash } from 'node:crypto'
import { UserError } from '../../config/errors.ts'
import { formatUsd, parseUsd } from '../../pricing/money.ts'
import { DAY_MS, dateOfDay } from '../../schema/calendar.ts'
import type { Cell } from '../../schema/insert.ts'
import { displayCount } from '../../text/words.ts'
import type { BillFormat } from './formats/format.ts'
import { MAX_MODEL_DAYS, MAX_NAME_LENGTH } from './limits.ts'
import type { Line } from './reading/line-reader.ts'
import type { Bill } from './store.ts'

/** Cents and millionths. */
const ROUNDING_STEPS = ['0.01', '0.000001'].map(parseUsd)
const MAX_TOKENS = 1e15

/** Gathers a bill's lines as rows for `bill_lines`, and sums up what they have in common. */
export class LineBatch {
  readonly #format: BillFormat
  readonly #load: number
  readonly #coverage = new Map<string, Bill['coverage'][number]>()
  readonly #breakdown = new Set<string>()
  readonly #modelDays = new Set<string>()
  readonly #rows: Record<string, Cell>[] = []
  #steps = ROUNDING_STEPS
  #total = 0n
  /** A sum of hashes, so that the order of rows does not matter. */
  #digest = 0n

  constructor(format: BillFormat, load: number) {
    this.#format = format
    this.#load = load
  }

  get size(): number {
    return this.#rows.length
  }

  add(line: Line, provider: string): void {
    const { amount, kind, tokens } = line
    const day = dateOfDay(Math.floor(line.at / DAY_MS))
    const [model, scope] = [line.model.slice(0, MAX_NAME_LENGTH), line.scope.slice(0, MAX_NAME_LENGTH)]
    this.#cover(provider, day)
    if (this.#modelDays.add(`${day}${provider}\0${scope}\0${model}`).size > MAX_MODEL_DAYS) {
      const limit = `${displayCount(MAX_MODEL_DAYS)} combinations of day, project and model`
      throw new UserError(`${line.place} takes the bill past ${limit}. Export fewer days at a time.`, 'too_large')
    }

    const time = this.#format.perRequest || line.at % DAY_MS === 0 ? '' : String(line.at)
    const facts = Object.entries({ day, time, scope, ...line.identity }).filter(([, value]) => value !== '')
    const identity = hash('sha1', `${this.#format.name}\0${provider}\0${facts.join('\0')}`.toLowerCase()).slice(0, 16)
    this.#digest += BigInt(`0x${hash('sha1', `${identity} ${amount}`)}`)
    if (amount === null) return

    if (kind !== 'fee') for (const [name] of facts) this.#breakdown.add(name)
    this.#steps = this.#steps.filter((step) => amount % step === 0n)
    this.#total += amount
    const counted = (count = 0): number => (count > 0 && count < MAX_TOKENS ? Math.round(count) : 0)
    this.#rows.push({
      load: this.#load,
      day,
      provider,
      scope,
      model,
      kind,
      identity: BigInt(`0x${identity}`),
      amount_usd: formatUsd(amount),
      prompt_tokens: counted(tokens?.prompt),
      cache_tokens: counted(tokens?.cache),
      output_tokens: counted(tokens?.output),
    })
  }

  /** The rows added since the last call. */
  take(): Record<string, Cell>[] {
    return this.#rows.splice(0)
  }

  summary(): Omit<Bill, 'name' | 'account' | 'loadedAt'> {
    return {
      id: hash('sha256', String(this.#digest)).slice(0, 12),
      load: this.#load,
      format: this.#format.name,
      total: formatUsd(this.#total),
      coverage: [...this.#coverage.values()],
      breakdown: [...this.#breakdown].sort().join(),
      roundedTo: formatUsd(this.#steps[0] ?? 0n),
    }
  }

  #cover(provider: string, day: string): void {
    const days = this.#coverage.get(provider) ?? { provider, first: day, last: day }
    if (day < days.first) days.first = day
    if (day > days.last) days.last = day
    this.#coverage.set(provider, days)
  }
}
