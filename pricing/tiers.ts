export const STANDARD_TIER = 'standard'

const STANDARD_NAMES = /^(|default|auto|standard(_only)?|on_demand|(\w+_)?unspecified|none|null|undefined|unknown)$/

/** Providers' published multiples of the standard token rates, for models whose entry has no rates for the tier. */
const MULTIPLES: { tier: string; providers: string[]; model?: string; times: string }[] = [
  { tier: 'batch', providers: ['openai', 'azure', 'anthropic', 'google', 'aws'], times: '0.5' },
  { tier: 'flex', providers: ['openai', 'google', 'aws'], times: '0.5' },
  { tier: 'priority', providers: ['aws'], times: '1.75' },
  { tier: 'fast', providers: ['anthropic'], model: 'claude-opus-5', times: '2' },
  { tier: 'fast', providers: ['anthropic'], model: 'claude-opus-4-8', times: '2' },
]

export function tierName(sent: string, provider: string): string {
  const name = sent.trim().toLowerCase().replaceAll('-', '_')
  if (STANDARD_NAMES.test(name)) return STANDARD_TIER
  // OpenAI renamed priority to fast. Anthropic has both, at different prices.
  if (name === 'fast' && (provider === 'openai' || provider === 'azure')) return 'priority'
  return name.replace(/^on_demand_/, '').replace(/^batches$/, 'batch')
}

export function publishedMultiple(tier: string, provider: string, model: string): string | undefined {
  return MULTIPLES.find(
    (row) => row.tier === tier && row.providers.includes(provider) && (row.model ?? model) === model,
  )?.times
}
