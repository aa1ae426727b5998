import type { Entry, Match, Provider } from './catalogue-schema.ts'

/** Tests lower-case text. */
export type Test = (text: string) => boolean

/** Snapshot dates and revisions, which name the same model. */
const SNAPSHOT = /\b(20\d\d-\d\d-\d\d|\d\d-20\d\d|\d\d-\d\d|\d{8}|\d{3,4}|v\d(:\d)?(:\d+k)?)(?=$|[-:@])/g
const RELEASE_WORDS = 'latest preview exp experimental beta customtools'
const BEDROCK_WORDS = 'global us eu apac au jp ca in anthropic amazon'

export function compileMatch(match: Match): Test {
  if ('or' in match) {
    const tests = match.or.map(compileMatch)
    return (text) => tests.some((test) => test(text))
  }
  if ('and' in match) {
    const tests = match.and.map(compileMatch)
    return (text) => tests.every((test) => test(text))
  }
  if ('regex' in match) {
    const pattern = new RegExp(match.regex)
    return (text) => pattern.test(text)
  }
  const literal = literalsOf(match).join()
  if ('equals' in match) return (text) => text === literal
  if ('starts_with' in match) return (text) => text.startsWith(literal)
  if ('ends_with' in match) return (text) => text.endsWith(literal)
  return (text) => text.includes(literal)
}

/** Finds a lower-case name among a provider's entries. The first to match wins, as in the catalogue's own code. */
export function createEntryFinder(provider: Provider): (name: string) => Entry | undefined {
  const exact = new Map<string, number>()
  const loose: { position: number; test: Test; explains: Test }[] = []
  provider.models.forEach((entry, position) => {
    for (const rule of alternativesOf(entry.match)) {
      if (!('equals' in rule)) loose.push({ position, test: compileMatch(rule), explains: explainer(entry) })
      else if (!exact.has(rule.equals.toLowerCase())) exact.set(rule.equals.toLowerCase(), position)
    }
  })
  return (name) => {
    const limit = exact.get(name) ?? provider.models.length
    const earlier = loose.find(({ position, test, explains }) => position < limit && test(name) && explains(name))
    return provider.models[earlier?.position ?? limit]
  }
}

/**
 * A prefix or substring rule also catches other models: `gemini-2.5-pro-newthing`, `deepseek-r1:8b`. So such a match
 * holds only if each word of the name is the entry's own, or marks a snapshot, a release stage or a region.
 */
function explainer(entry: Entry): Test {
  const spellings = [entry.id.toLowerCase(), ...literalsOf(entry.match), RELEASE_WORDS, BEDROCK_WORDS]
  const known = new Set(spellings.flatMap(wordsOf))
  return (name) => wordsOf(name.replace(SNAPSHOT, '')).every((word) => known.has(word))
}

function wordsOf(name: string): string[] {
  return name.match(/[\p{L}\d]+/gu) ?? []
}

function alternativesOf(match: Match): Match[] {
  return 'or' in match ? match.or.flatMap(alternativesOf) : [match]
}

function literalsOf(match: Match): string[] {
  return Object.values(match).flatMap((value: string | Match[]) =>
    typeof value === 'string' ? value.toLowerCase() : value.flatMap(literalsOf),
  )
}
