import { z } from '@hono/zod-openapi'
import { type Dimension, parseDimension } from '../config/dimensions.ts'
import { UserError } from '../config/errors.ts'
import { generalSettings } from '../config/sections/general.ts'
import { parseFilters } from '../queries/filters.ts'

const MAX_DIMENSIONS = 12
const MAX_FILTERS = 200

/** A query parameter that may be given several times. */
export const repeatable = z.union([z.string(), z.array(z.string())]).optional()

export const periodParams = {
  period: z
    .string()
    .optional()
    .describe('last-week (the default), this-week, last-month, this-month, 7d, 2026-09, 2026-W38 or all.'),
  from: z.string().optional().describe('The start, inclusive: 2026-09-14 or 2026-09-14T08:00.'),
  to: z.string().optional().describe('The end, exclusive.'),
  tz: generalSettings.timezone.unwrap().optional().describe("An IANA time zone. The default is the settings' own."),
}

export const whereParam = repeatable
  .describe('A filter such as tenant=acme, tenant!=acme, or tenant= for the unattributed. Repeatable.')
  .transform((texts = []) => {
    const filters = [texts].flat()
    if (filters.length > MAX_FILTERS) throw new UserError(`Give at most ${MAX_FILTERS} filters.`)
    return parseFilters(filters)
  })

/** `by=a,b`, or `by=a&by=b`. */
export function dimensionsParam(
  fallback: string,
): z.ZodPipe<typeof repeatable, z.ZodTransform<Dimension[], string | string[] | undefined>> {
  return repeatable
    .describe(`Dimensions, separated by commas. The default is ${fallback}.`)
    .transform((texts = fallback) => {
      const names = [texts].flat().flatMap((text) => text.split(','))
      const dimensions = [...new Set(names.filter((name) => name.trim() !== '').map(parseDimension))]
      if (dimensions.length > MAX_DIMENSIONS) throw new UserError(`Group by at most ${MAX_DIMENSIONS} dimensions.`)
      return dimensions
    })
}

export const limitParam = z.coerce.number<string>().int().min(1).max(1_000_000)

export const flagParam = z.stringbool().optional()
