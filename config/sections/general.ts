import { z } from 'zod'
import { didYouMean } from '../errors.ts'
import { text } from '../fields.ts'

const AREA_AND_CITY = /^(Africa|America|Asia|Atlantic|Europe|Pacific)(\/[A-Z][a-z]+)+$/

const timezone = text.transform((typed, context) => {
  try {
    // ClickHouse needs the zone's own letter case, and knows no bare offsets.
    const { timeZone } = new Intl.DateTimeFormat('en', { timeZone: typed }).resolvedOptions()
    // Intl answers some current names with their former ones: Asia/Calcutta for Asia/Kolkata.
    const isRenamed = timeZone.toLowerCase() !== typed.toLowerCase() && AREA_AND_CITY.test(typed)
    if (/^[a-z]/i.test(timeZone)) return isRenamed ? typed : timeZone
  } catch {}
  const hint = didYouMean(typed, Intl.supportedValuesOf('timeZone'))
  context.addIssue(`expected an IANA time zone such as Europe/Berlin, not ${JSON.stringify(typed)}.${hint}`)
  return z.NEVER
})

export const generalSettings = {
  timezone: timezone.prefault('UTC').describe('The IANA time zone in which days, weeks and months begin.'),
  previews: z.boolean().default(false).describe('Keep the first 200 characters of each prompt and completion.'),
}
