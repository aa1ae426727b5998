import type { QualityRow } from '../../schema/quality-rollup.ts'
import { displayUsd } from '../../text/money.ts'
import { plural } from '../../text/words.ts'
import { codeFix } from './fixes.ts'
import { countOf, groupsOf, shareOf, sightings, usdOf } from './rows.ts'
import type { Finding, Fix } from './types.ts'

const OPENAI = ['openai', 'azure']

function secondInstrumentation(client: string): Fix {
  return {
    title:
      "Register OpenInference's instrumentation as well. A call that both record is billed once, by the fuller record",
    language: 'shell',
    text: `npm install @arizeai/openinference-instrumentation-${client}`,
  }
}

/** Libraries that were seen to drop cache counts. `providers` narrows it to the calls where they do. */
const CACHE_GAPS: { scopes: string[]; providers?: string[]; library: string; fix?: Fix }[] = [
  {
    scopes: ['@opentelemetry/instrumentation-openai'],
    library: "OpenTelemetry's OpenAI instrumentation",
    fix: secondInstrumentation('openai'),
  },
  {
    scopes: ['@opentelemetry/instrumentation-aws-sdk'],
    library: "OpenTelemetry's AWS SDK instrumentation",
    fix: secondInstrumentation('bedrock'),
  },
  {
    scopes: ['@traceloop/instrumentation-openai'],
    library: "OpenLLMetry's OpenAI instrumentation",
    fix: secondInstrumentation('openai'),
  },
  { scopes: ['traccia-ts', 'traccia-sdk', 'agent-tracing-sdk'], library: 'Traccia' },
  { scopes: ['openai'], library: 'The scope "openai", which Traccia for Python uses,' },
  {
    scopes: ['ai'],
    providers: OPENAI,
    library: "AI SDK 5's generateText",
    fix: {
      title: 'If you use AI SDK 5, upgrade: later versions record it',
      language: 'shell',
      text: 'npm install ai@latest @ai-sdk/openai@latest',
    },
  },
  { scopes: ['strands-agents'], providers: ['aws'], library: 'Strands without streaming' },
]

const RECORD_USAGE = codeFix(
  "Record the provider's counts on the span of each call",
  "span.setAttribute('gen_ai.usage.input_tokens', inputTokens) // the cached ones included",
  "span.setAttribute('gen_ai.usage.cache_read.input_tokens', cacheReadTokens)",
  "span.setAttribute('gen_ai.usage.output_tokens', outputTokens)",
)

const STREAM_USAGE = codeFix(
  'If these are streams, ask for their usage',
  'openai.chat.completions.create({ ...request, stream: true, stream_options: { include_usage: true } })',
)

export function callsWithoutUsage(rows: QualityRow[]): Finding[] {
  const allCalls = countOf(rows, 'calls')
  const uncounted = rows.filter(({ price_status }) => price_status === 'no_usage')
  return groupsOf(uncounted, 'model', 'scope').map((group) => {
    const [{ model, provider, scope }] = group
    const seen = sightings(group)
    return {
      kind: 'no_usage',
      severity: 'error',
      subject: model,
      title: `No token counts for ${model || 'an unnamed model'}${scope && ` from ${scope}`}`,
      detail: `Totals lack the cost of ${plural(seen.calls, 'call')} that succeeded without saying what it used.`,
      at_stake_usd: null,
      share: shareOf(seen.calls, allCalls),
      ...seen,
      fixes: [...(OPENAI.includes(provider) ? [STREAM_USAGE] : []), RECORD_USAGE],
    }
  })
}

export function missingCacheCounts(rows: QualityRow[]): Finding[] {
  const allCost = usdOf(rows)
  const priced = rows.filter(({ price_status }) => price_status === 'priced')
  const silent = groupsOf(priced, 'service', 'scope', 'provider').filter((own) => countOf(own, 'cached_tokens') === 0)
  return groupsOf(silent.flat(), 'scope', 'provider').flatMap((group) => {
    const [{ scope, provider }] = group
    const gap = CACHE_GAPS.find((each) => each.scopes.includes(scope) && (each.providers?.includes(provider) ?? true))
    // Anthropic and Bedrock leave cached tokens out of the input count, so even a short prompt may have had some.
    const isOpenAi = provider !== 'anthropic' && provider !== 'aws'
    if (gap === undefined || (isOpenAi && countOf(group, 'long_calls') === 0)) return []
    const effect = isOpenAi
      ? 'cached tokens are priced as plain input, so the cost is too high'
      : 'cached tokens are not counted at all, so the cost is too low'
    return {
      kind: 'no_cache_counts',
      severity: 'warning',
      subject: scope,
      title: `${gap.library} records no cache counts`,
      detail: `None of these calls to ${provider} has any. If they use the cache, ${effect}.`,
      at_stake_usd: usdOf(group),
      share: shareOf(usdOf(group), allCost),
      ...sightings(group),
      fixes: [...(gap.fix ? [gap.fix] : []), RECORD_USAGE],
    }
  })
}

const REPEATS = {
  duplicate: { what: 'recorded a call that another span has too', advice: ' To send less, use one instrumentation.' },
  wrapper: { what: 'repeated the usage of the calls beneath them', advice: '' },
}

export function doubleCounting(rows: QualityRow[]): Finding[] {
  const allCost = usdOf(rows)
  return (['duplicate', 'wrapper'] as const).flatMap((kind) =>
    groupsOf(
      rows.filter(({ outcome }) => outcome === kind),
      'scope',
    ).map((group) => {
      const [{ scope }] = group
      const claimed = usdOf(group, 'claimed_cost_usd')
      const seen = sightings(group, 'spans')
      const added = claimed === '0' ? '' : `, which would have added ${displayUsd(claimed)}`
      return {
        kind,
        severity: 'info',
        subject: scope,
        title: `Spans${scope && ` of the scope "${scope}"`} ${REPEATS[kind].what}`,
        detail: `Totals leave out ${plural(seen.calls, `${kind} span`)}${added}.${REPEATS[kind].advice}`,
        at_stake_usd: claimed,
        share: shareOf(claimed, allCost),
        ...seen,
        fixes: [
          {
            title: 'Nothing needs fixing. To see them, and the span that was billed for each',
            language: 'shell',
            text: `spanledger sql "SELECT trace_id, span_id, scope, billed_span_id FROM steps WHERE outcome = '${kind}' LIMIT 20"`,
          },
        ],
      }
    }),
  )
}
