import type { TokenClass, Usage, UsagePart } from './usage.ts'

/** How a span named its model. Each field is as sent, or '' when absent. */
export interface ModelSpelling {
  responseModel: string
  requestModel: string
  provider: string
  host: string
}

export type PriceUnit = TokenClass | UsagePart | 'request' | 'tool_call'

/** US dollars as decimal strings: per million for tokens, per thousand for fees. */
export type Rates = Partial<Record<PriceUnit, string>>

/** One resolved rate card. Its id is a hash of the rest, so an id always means the same rates. */
export interface Price {
  id: string
  /** The model, or the name of a paid tool. */
  model: string
  provider: string
  tier: string
  /** The card applies to prompts longer than this many tokens; 0 is the base card. */
  contextAbove: number
  /** The first day of the card, or '' when it has none. */
  validFrom: string
  source: 'catalogue' | 'settings'
  /** A part without a rate of its own is absent, and billed with its class. */
  rates: Rates
  /** Before the user's own rates and discounts. */
  listRates: Rates
}

/** Amounts are in picodollars (10^-12 USD). */
export interface Charge extends Record<TokenClass, bigint> {
  price: Price
  other: bigint
  /** What the cached tokens would have cost as plain input, less what they did cost. Negative when writes go unread. */
  cacheSavings: bigint
  /** Fees that were used but have no rate, comma-separated, or ''. */
  missingFees: string
}

export interface CallFacts {
  usage: Usage
  /** Epoch milliseconds. */
  at: number
  /** The served tier as sent, or ''. */
  tier: string
  /** How many model calls the span sums. More than one is priced at the base context tier. */
  calls: number
}

export interface Model {
  /** The catalogue's name, else the name as sent; '' when the span names none. */
  name: string
  /** Who bills for it, or ''. */
  provider: string
  /** The one of the two sent names that was used. */
  sentName: string
  /** In tokens, or 0 when unknown. */
  contextWindow: number
  /** Changes exactly when this spelling's name, provider or any of its rates would. */
  fingerprint: string
  /** `null` when there is no price. */
  charge(call: CallFacts): Charge | null
}

export interface PriceBook {
  /** Changes when the catalogue, the user's prices or the pricing rules do. */
  fingerprint: string
  /** Cached: equal spellings give the same object. */
  model(spelling: ModelSpelling): Model
  /** `null` unless the settings give the tool a price. */
  chargeTool(name: string, at: number, calls: number): Charge | null
}
