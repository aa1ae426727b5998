import { TOKEN_CLASSES, type Tokens } from './models.ts'
import { type Call, type Run, visitCalls } from './run.ts'

export interface Sums extends Tokens {
  runs: number
  calls: number
  unpricedCalls: number
  costPicodollars: bigint
}

function noSums(): Sums {
  return { runs: 0, calls: 0, unpricedCalls: 0, input: 0, cacheRead: 0, cacheWrite: 0, output: 0, costPicodollars: 0n }
}

/** In picodollars; nothing for a refused call or a model without a price. */
export function callCost({ model: { rates }, response }: Call): bigint {
  if (!rates || !response) return 0n
  let cost = 0n
  for (const name of TOKEN_CLASSES) cost += BigInt(response.tokens[name]) * BigInt(rates[name])
  return cost
}

/** What a warehouse must report for some runs, worked out from the runs themselves and not from their spans. */
export class Totals {
  readonly overall = noSums()
  /** Runs without a tenant are under `null`. */
  readonly byTenant = new Map<string | null, Sums>()

  add(run: Run): void {
    const tenant = run.labels.tenant_id ?? null
    const ofTenant = this.byTenant.get(tenant) ?? noSums()
    this.byTenant.set(tenant, ofTenant)
    const both = [this.overall, ofTenant]
    for (const sums of both) sums.runs++
    visitCalls(run.agent, (call) => {
      if (!call.response) return
      const cost = callCost(call)
      for (const sums of both) {
        sums.calls++
        if (!call.model.rates) sums.unpricedCalls++
        for (const name of TOKEN_CLASSES) sums[name] += call.response.tokens[name]
        sums.costPicodollars += cost
      }
    })
  }
}
