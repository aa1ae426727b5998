import type { CatalogueFacts } from '../../queries/prices.ts'
import { plural } from '../../text/words.ts'

/** "the bundled catalogue of 2026-10-15 (79 days old)" */
export function catalogueName({ source, published_on, age_days }: CatalogueFacts): string {
  const dated = `catalogue of ${published_on} (${plural(age_days, 'day')} old)`
  return source === 'bundled' ? `the bundled ${dated}` : `the ${dated} from ${source}`
}
