import type { Entry, Provider } from './catalogue-schema.ts'
import { createEntryFinder } from './matcher.ts'
import { shortBedrockNames, withDashedDate, withoutDate } from './names.ts'

/** A catalogue entry, and the provider whose price list holds it. */
export interface Listing {
  entry: Entry
  listedBy: string
  /** The spelling that found it. */
  foundAs: string
}

type Finder = (name: string) => Entry | undefined

/** Looks spellings up at one provider and those it resells. Every exact name is tried before an undated one. */
export function createListings(providers: Provider[]): (provider: string, spellings: string[]) => Listing | undefined {
  const byId = new Map(providers.map((provider) => [provider.id, provider]))
  const finders = new Map<Provider, Finder>()

  function finderOf(provider: Provider): Finder {
    const finder = finders.get(provider) ?? (provider.id === 'aws' ? bedrockFinder : createEntryFinder)(provider)
    finders.set(provider, finder)
    return finder
  }

  return (id, spellings) => {
    const sellers = [id, ...(byId.get(id)?.fallback_model_providers ?? [])].flatMap((each) => byId.get(each) ?? [])
    for (const foundAs of new Set([...spellings, ...spellings.map(withDashedDate), ...spellings.map(withoutDate)])) {
      for (const seller of sellers) {
        const entry = finderOf(seller)(foundAs)
        if (entry) return { entry, listedBy: seller.id, foundAs }
      }
    }
    return undefined
  }
}

/** An id without a scope is served in one region, so a shortened one never gets the global price. */
function bedrockFinder(provider: Provider): Finder {
  const find = createEntryFinder(provider)
  const regional = provider.models.filter(({ id }) => !id.startsWith('global.'))
  const byShortName = new Map(regional.flatMap((entry) => shortBedrockNames(entry.id).map((name) => [name, entry])))
  return (name) => find(name) ?? byShortName.get(name)
}
