import type { Settings } from '../config/settings.ts'
import type { Catalogue } from './catalogue.ts'
import { createListings, type Listing } from './listings.ts'
import { isSnapshotOf, type ParsedName, parseName, readableName, shortBedrockNames, withoutDate } from './names.ts'
import { compileRules, type PriceRule } from './own-rates.ts'
import { createProviderNames, isFramework } from './providers.ts'
import type { ModelSpelling } from './types.ts'

/** Which model a span means, and who bills for it. */
export interface Identity {
  name: string
  provider: string
  sentName: string
  listing: Listing | undefined
  /** The user's alias for the sent name. */
  alias: Settings['aliases'][string] | undefined
  /** The user's rules for it, weakest first. */
  rules: PriceRule[]
  /** How that was decided, in sentences. */
  reasons: string[]
}

interface Biller {
  provider: string
  reason: string
}

/** Providers that sell their own models. Spans also name them when only their client library was used. */
const MAKERS = new Set(['openai', 'anthropic', 'google', 'x-ai', 'deepseek', 'mistral', 'cohere', 'meta', 'perplexity'])
const COMMON_CLIENTS = new Set(['openai', 'anthropic'])
/** Models without open weights, which an unknown gateway can only pass on to their maker. */
const CLOSED_MODEL = /^(ft:)?(gpt-(?!oss)|chatgpt|o\d|text-embedding|claude|gemini|grok)/
const PLACEHOLDER = /^(unknown|none|null|undefined|n\/a)$/i
const MAX_NAME_LENGTH = 512

export function createIdentifier(catalogue: Catalogue, settings: Settings): (spelling: ModelSpelling) => Identity {
  const providers = createProviderNames(catalogue.providers)
  const listingAt = createListings(catalogue.providers)
  const providerId = (name: string): string => providers.ofName(name) || name.trim().toLowerCase()
  const rulesFor = compileRules(settings.prices, providerId)
  const ownProviders = new Set(settings.prices.flatMap(({ provider }) => (provider ? providerId(provider) : [])))
  const aliases = new Map(Object.entries(settings.aliases).map(([name, alias]) => [name.toLowerCase(), alias]))
  const parse = (name: string): ParsedName => parseName(name.slice(0, MAX_NAME_LENGTH), providers.ofName)
  const aliasOf = (name: string, parsed: ParsedName): Settings['aliases'][string] | undefined =>
    aliases.get(name.toLowerCase()) ?? aliases.get(parsed.bare)

  /** The provider, when the span leaves no doubt about it. */
  function certainBiller(spelling: ModelSpelling, name: ParsedName, request: ParsedName): Biller | undefined {
    const ofHost = providers.ofHost(spelling.host)
    if (ofHost) return { provider: ofHost, reason: `the host ${spelling.host} is theirs` }
    const stated = providers.ofName(spelling.provider)
    if (stated && !MAKERS.has(stated)) return { provider: stated, reason: `the span says "${spelling.provider}"` }
    const route = [request.route, name.route].find((provider) => provider && !MAKERS.has(provider))
    if (route) return { provider: route, reason: "the model's routing prefix names them" }
    if (name.isBedrock || request.isBedrock) return { provider: 'aws', reason: 'the model has a Bedrock id' }
    if (/^claude.*@\d{8}$/.test(name.bare)) return { provider: 'google', reason: 'the model has a Vertex AI id' }
    return undefined
  }

  /** Providers to try in turn, when the span names a maker, a framework, an unknown gateway or nothing. */
  function likelyProviders(sent: string, sentName: string, name: ParsedName): string[] {
    const stated = providers.ofName(sent)
    const saysNothing = !sent || isFramework(sent) || COMMON_CLIENTS.has(stated)
    const isUnrouted = !name.route || COMMON_CLIENTS.has(name.route)
    const mayGuess = (saysNothing && isUnrouted) || CLOSED_MODEL.test(name.bare)
    // OpenRouter's slugs are lower-case, unlike the Hugging Face names that self-hosted models carry.
    const isSlug = saysNothing && sentName.includes('/') && sentName === sentName.toLowerCase()
    const guesses = mayGuess ? [providers.ofModel(name.bare), 'openai', 'perplexity'] : []
    return [...new Set([name.route, stated, ...guesses, isSlug ? 'openrouter' : ''])].filter(Boolean)
  }

  function identifyAs(sentName: string, sent: ParsedName, spelling: ModelSpelling, request: ParsedName): Identity {
    const alias = aliasOf(sentName, sent)
    const meant = alias?.model ?? sentName
    const name = alias ? parse(meant) : sent
    const chosen = alias?.provider ?? aliasOf(spelling.requestModel, request)?.provider
    const biller = chosen
      ? { provider: providerId(chosen), reason: 'your alias says so' }
      : certainBiller(spelling, name, request)

    let listing: Listing | undefined
    const seller = (biller ? [biller.provider] : likelyProviders(spelling.provider, meant, name)).find((each) => {
      listing = listingAt(each, name.spellings)
      return listing
    })
    const stated = isFramework(spelling.provider) ? '' : providerId(spelling.provider)
    // A gateway that the user's prices name bills for itself, from the maker's list.
    const gateway = ownProviders.has(stated) && !MAKERS.has(stated) ? stated : ''
    const provider = biller?.provider ?? (gateway || seller || name.route || stated || providers.ofModel(name.bare))

    const reasons = alias ? [`Your alias says that "${sentName}" is ${meant}.`] : []
    if (listing && listing.foundAs !== meant.toLowerCase()) {
      reasons.push(`"${meant}" is looked up as "${listing.foundAs}", without what does not change its price.`)
    }
    if (provider) {
      const inferred = provider === stated ? `the span says "${spelling.provider}"` : "the model's name points to them"
      reasons.push(`The provider is ${provider}, because ${biller?.reason ?? inferred}.`)
    }
    const shown = listing ? readableName(listing.entry.id) : meant
    const names = [sentName, meant, shown, listing?.entry.id ?? '', ...name.spellings, withoutDate(name.bare)]
    if (provider === 'aws') names.push(...shortBedrockNames(shown))
    return { name: shown, provider, sentName, listing, alias, rules: rulesFor(names, provider), reasons }
  }

  return (sent) => {
    const spelling = { ...sent, responseModel: present(sent.responseModel), requestModel: present(sent.requestModel) }
    const { responseModel, requestModel } = spelling
    const request = parse(requestModel)
    const asRequested = (): Identity => identifyAs(requestModel, request, spelling, request)
    if (!responseModel || responseModel === requestModel) return asRequested()

    const response = parse(responseModel)
    const answered = identifyAs(responseModel, response, spelling, request)
    if (!requestModel || (isPriced(answered) && !request.isBedrock)) return answered

    // A deployment can be called anything, so the request stands in for an unknown response only on evidence.
    const requested = asRequested()
    const isVouchedFor =
      request.isBedrock ||
      !requested.listing ||
      aliasOf(requestModel, request) ||
      isSnapshotOf(response.bare, request.bare)
    if (isPriced(requested)) {
      if (isVouchedFor) return requested
      answered.reasons.push(`The request names ${requested.name}, but the response says that another model ran.`)
    }
    return answered
  }
}

function present(name: string): string {
  return PLACEHOLDER.test(name.trim()) ? '' : name.trim()
}

function isPriced({ listing, rules }: Identity): boolean {
  return listing !== undefined || rules.some(({ rates }) => rates)
}
