import Big from 'big.js'
import { z } from 'zod'

const UNSIGNED_DECIMAL = /^\+?(\d{1,30}\.?\d{0,30}|\.\d{1,30})(e[+-]?\d{1,2})?$/i

/** A number or its text, which may carry `symbol`, as a plain decimal string. */
function decimalWith(symbol: RegExp, expected: string): z.ZodType<string, string | number> {
  return z.union([z.number(), z.string()], `expected ${expected}`).transform((typed, context) => {
    const text = String(typed).trim().replace(symbol, '')
    if (UNSIGNED_DECIMAL.test(text)) return new Big(text.replace(/^\+/, '')).toFixed()
    context.addIssue(`expected ${expected}, not ${JSON.stringify(typed)}`)
    return z.NEVER
  })
}

/** Zero or more, as an exact decimal string. */
export const decimal = decimalWith(/^\$\s*/, 'a number of zero or more, written like 1250.75')

/** `15` or `15%`, as an exact decimal string ('15'). It may be above 100. */
export const percentage = decimalWith(/\s*%$/, 'a percentage of zero or more, written like 15 or 12.5%')

const DATE_EXPECTED = 'expected a date with the year first, written like 2026-09-01'

/** A calendar day, as YYYY-MM-DD. Any year-first spelling is read; others could be day or month first. */
export const date = z
  .string(DATE_EXPECTED)
  .transform((typed) =>
    typed
      .trim()
      .replace(/[/.]/g, '-')
      .replace(/-(\d)\b/g, '-0$1'),
  )
  .pipe(z.iso.date(DATE_EXPECTED))

export const text = z.string().trim().min(1, 'expected some text')

/** One value or a list of them, always as a list. */
export function oneOrMany<Out, In>(item: z.ZodType<Out, In>): z.ZodType<Out[], In | In[]> {
  return z.union([item.transform((one) => [one]), z.array(item)])
}
