import { shortBedrockNames } from '../../pricing/names.ts'
import type { Model, PriceBook } from '../../pricing/types.ts'

const ONE_TOKEN = { input: 1, cache_read: 0, cache_write: 0, output: 0, parts: null }
const FILLER = /^(latest|instruct|0)$/

/** Equal for `Claude 4.5 Sonnet`, `anthropic/claude-sonnet-4.5` and `anthropic.claude-sonnet-4-5-20250929-v1:0`. */
export function modelKey(name: string): string {
  const spaced = name.slice(name.lastIndexOf('/') + 1).replace(/([a-z])([A-Z])/g, '$1-$2')
  const short = shortBedrockNames(spaced.toLowerCase()).at(-1) ?? ''
  const parts = (short.match(/\p{L}+|\d+/gu) ?? []).filter((part) => !FILLER.test(part))
  const isNumber = (part: string): boolean => /^\d/.test(part)
  return [...parts.filter((part) => !isNumber(part)).sort(), ...parts.filter(isNumber)].join(' ')
}

/** The price book's model for a name on a bill, which may be a display name such as "Claude Sonnet 4.6". */
export function listedModel(book: PriceBook, provider: string, name: string): Model {
  const find = (spelling: string): Model =>
    book.model({ responseModel: spelling, requestModel: '', provider, host: '' })
  const slug = name.toLowerCase().replace(/\s+/g, '-')
  const isPriced = (model: Model): boolean =>
    model.charge({ usage: ONE_TOKEN, at: Date.now(), tier: '', calls: 1 }) !== null
  return [name, slug, slug.replaceAll('.', '-')].map(find).find(isPriced) ?? find(name)
}

/** Our name for each of a provider's names. `metered` are the names that its spans have, dearest first. */
export function matchModels(
  book: PriceBook,
  provider: string,
  billed: Iterable<string>,
  metered: ReadonlySet<string>,
): Map<string, string> {
  const byKey = new Map([...metered].reverse().map((name) => [modelKey(name), name]))
  return new Map(
    [...billed].map((name) => {
      const listed = listedModel(book, provider, name).name
      return [name, metered.has(listed) ? listed : (byKey.get(modelKey(listed)) ?? listed)]
    }),
  )
}
