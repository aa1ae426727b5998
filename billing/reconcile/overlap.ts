import { groupBy } from '../../config/multimap.ts'
import { abs, parseUsd, sumBy } from '../../pricing/money.ts'
import { isPerRequest } from './formats/index.ts'
import type { Bill, BilledSum } from './store.ts'

export interface CountedSum extends BilledSum {
  bill: Bill
}

/** What one bill says about one day of a provider. */
interface Claim {
  bill: Bill
  sums: CountedSum[]
}

/** The sums that count, so that usage which several bills charge for is counted once. */
export function countOnce(bills: readonly Bill[], sums: readonly BilledSum[]): CountedSum[] {
  const byLoad = new Map(bills.map((bill) => [bill.load, bill]))
  const all = sums.map((sum) => ({ ...sum, bill: byLoad.get(sum.load) as Bill }))
  const days = groupBy(all, ({ day, provider, bill }) => `${day}${provider}\0${bill.account}`)
  return [...days.values()].flatMap((ofDay) => {
    const claims = [...groupBy(ofDay, ({ bill }) => bill)].map(([bill, own]) => ({ bill, sums: own }))
    const current = claims.map(withoutRevised).filter((claim) => claim.sums.length > 0)
    const counted: Claim[] = []
    for (const { bill, sums: own } of inOrderOfTrust(current)) {
      const rivals = counted.filter((claim) => !arePages(claim.bill, bill))
      const taken = [...new Set(rivals.flatMap((claim) => claim.sums.map(({ scope }) => scope)))]
      counted.push({ bill, sums: own.filter(({ scope }) => !taken.some((other) => mayOverlap(scope, other))) })
    }
    return counted.flatMap((claim) => claim.sums)
  })
}

/** A later export that repeats a line restates that day of its scope, so a line that it drops is gone too. */
function withoutRevised({ bill, sums }: Claim): Claim {
  const revised = new Set(sums.filter(({ repeated }) => repeated).map(({ scope }) => scope))
  const stands = (sum: CountedSum): boolean => (isPerRequest(bill.format) ? !sum.repeated : !revised.has(sum.scope))
  return { bill, sums: sums.filter(stands) }
}

/** The latest first, unless an earlier one gives the same total in more detail. */
function inOrderOfTrust(claims: Claim[]): Claim[] {
  const [latest, ...earlier] = claims.toSorted((a, b) => b.bill.load - a.bill.load)
  if (latest === undefined) return []
  const finer = earlier.filter((claim) => detailOf(claim) > detailOf(latest) && agree(claim, latest))
  return [...finer, latest, ...earlier.filter((claim) => !finer.includes(claim))]
}

function detailOf({ bill, sums }: Claim): number {
  return 2 * Number(sums.some(({ model }) => model !== '')) + Number(bill.roundedTo !== '0.01')
}

function agree(a: Claim, b: Claim): boolean {
  const totalOf = ({ sums }: Claim): bigint => sumBy(sums, ({ amount }) => parseUsd(amount))
  return abs(totalOf(a) - totalOf(b)) <= roundingOf([...a.sums, ...b.sums])
}

/** The most by which the rounding of these lines can have moved their total. */
export function roundingOf(sums: readonly CountedSum[]): bigint {
  return sumBy(sums, ({ bill, lines }) => (parseUsd(bill.roundedTo) * BigInt(lines)) / 2n)
}

/** A page with fees alone does not show its breakdown. */
function arePages(a: Bill, b: Bill): boolean {
  return a.format === b.format && (a.breakdown === b.breakdown || a.breakdown === '' || b.breakdown === '')
}

/** Only two projects, two workspaces or two accounts are surely apart. */
function mayOverlap(a: string, b: string): boolean {
  return a === b || a.split(':', 1)[0] !== b.split(':', 1)[0]
}
