import { DOLLARS } from './currency.ts'

export const DECIMAL_MARKS = ['point', 'comma'] as const
export type DecimalMark = (typeof DECIMAL_MARKS)[number]

const LONGEST = 80
const WITH_POINT = /^(?=\.?\d)(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d*)?(?:e[+-]?\d{1,4})?$/i
/** In brackets, or with a minus on either side. */
const NEGATIVE = /^(?:\((.+)\)|[-−–](.+)|(.+)-)$/

/** The plain decimal that a cell means under each decimal mark, or `null` where it is no number. */
export function numberReadings(text: string): Record<DecimalMark, string | null> {
  if (text.length > LONGEST) return { point: null, comma: null }
  const bare = text.replace(DOLLARS, '').replace(/(?<=\d)[ '’](?=\d{3}(?!\d))|(?<!\d) | (?!\d)|^\+/g, '')
  // The accounting format shows zero as a dash.
  if (bare === '-') return { point: '0', comma: '0' }
  const negative = NEGATIVE.exec(bare)?.slice(1).join('')
  const digits = negative ?? bare
  const read = (spelling: string): string | null =>
    WITH_POINT.test(spelling) ? `${negative ? '-' : ''}${spelling.replaceAll(',', '')}` : null
  return { point: read(digits), comma: read(digits.replace(/[.,]/g, (mark) => (mark === '.' ? ',' : '.'))) }
}
