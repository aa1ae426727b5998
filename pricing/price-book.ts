import { LRUCache } from 'lru-cache'
import type { Settings } from '../config/settings.ts'
import type { Catalogue } from './catalogue.ts'
import { type Entry, entryRatesSchema } from './catalogue-schema.ts'
import { digest, PRICING_RULES_VERSION, priceBookFingerprint } from './fingerprint.ts'
import { createIdentifier, type Identity } from './identify.ts'
import { isPlainlyFree } from './list-prices.ts'
import { chargeAt } from './rate-card.ts'
import { createTariff, type Tariff } from './tariff.ts'
import { createToolCharger } from './tool-prices.ts'
import type { Model, PriceBook } from './types.ts'
import { promptTokens } from './usage.ts'

const MAX_SPELLINGS = 10_000
const MAX_SPELLING_CHARACTERS = 4_000_000
const MAX_TIERS_PER_MODEL = 16

export function createPriceBook(catalogue: Catalogue, settings: Settings): PriceBook {
  const identify = createIdentifier(catalogue, settings)
  const models = new LRUCache<string, Model>({
    max: MAX_SPELLINGS,
    maxSize: MAX_SPELLING_CHARACTERS,
    sizeCalculation: (_, key) => key.length,
  })
  // Spellings with one fingerprint share their resolved rate cards.
  const chargers = new LRUCache<string, Model['charge'], Identity>({
    max: MAX_SPELLINGS,
    memoMethod: (_fingerprint, _stale, { context }) => createCharger(context),
  })
  const entryDigests = new LRUCache<Entry, string>({
    max: MAX_SPELLINGS,
    memoMethod: (entry) => digest([entryRatesSchema.parse(entry), isPlainlyFree(entry)]),
  })

  function createModel(identity: Identity): Model {
    const { name, provider, sentName, listing, rules } = identity
    const entry = listing?.entry
    const listed = entry && [listing.listedBy, entryDigests.memo(entry)]
    const fingerprint = digest([PRICING_RULES_VERSION, name, provider, listed, rules])
    const mayHavePrice = entry || rules.some(({ rates }) => rates)
    const charge = mayHavePrice ? chargers.memo(fingerprint, { context: identity }) : noCharge
    return { name, provider, sentName, contextWindow: entry?.context_window ?? 0, fingerprint, charge }
  }

  return {
    fingerprint: priceBookFingerprint(settings, catalogue.fingerprint),
    model(spelling) {
      const key = `${spelling.responseModel}\0${spelling.requestModel}\0${spelling.provider}\0${spelling.host}`
      let model = models.get(key)
      if (!model) {
        model = createModel(identify(spelling))
        models.set(key, model)
      }
      return model
    },
    chargeTool: createToolCharger(settings.tools),
  }
}

function noCharge(): null {
  return null
}

function createCharger(identity: Identity): Model['charge'] {
  const tariffs = new Map<string, Tariff>()
  return ({ usage, at, tier, calls }) => {
    let tariff = tariffs.get(tier)
    if (!tariff) {
      if (tariffs.size === MAX_TIERS_PER_MODEL) tariffs.clear()
      tariff = createTariff(identity, tier)
      tariffs.set(tier, tariff)
    }
    const prompt = calls > 1 ? 0 : promptTokens(usage)
    const card = tariff.cardsAt(at).findLast(({ price }) => price.contextAbove === 0 || prompt > price.contextAbove)
    return card ? chargeAt(card, usage, calls) : null
  }
}
