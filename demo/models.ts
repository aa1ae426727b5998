export const TOKEN_CLASSES = ['input', 'cacheRead', 'cacheWrite', 'output'] as const

/** Disjoint counts: `input` is the part of the prompt that was neither read from the cache nor written to it. */
export type Tokens = Record<(typeof TOKEN_CLASSES)[number], number>

export interface Model {
  id: string
  provider: 'anthropic' | 'openai' | 'gcp.gemini' | 'vllm'
  contextTokens: number
  /** Picodollars a token, which is dollars a million tokens times a million. Absent when there is no public price. */
  rates?: Tokens
}

function rates(input: number, cacheRead: number, cacheWrite: number, output: number): Tokens {
  return { input, cacheRead, cacheWrite, output }
}

/** Each has one price throughout its context window, unchanged since its release. */
export const MODELS = {
  opus: {
    id: 'claude-opus-4-5-20251101',
    provider: 'anthropic',
    contextTokens: 200_000,
    rates: rates(5_000_000, 500_000, 6_250_000, 25_000_000),
  },
  sonnet: {
    id: 'claude-sonnet-4-5-20250929',
    provider: 'anthropic',
    contextTokens: 200_000,
    rates: rates(3_000_000, 300_000, 3_750_000, 15_000_000),
  },
  haiku: {
    id: 'claude-haiku-4-5-20251001',
    provider: 'anthropic',
    contextTokens: 200_000,
    rates: rates(1_000_000, 100_000, 1_250_000, 5_000_000),
  },
  gpt5: { id: 'gpt-5', provider: 'openai', contextTokens: 400_000, rates: rates(1_250_000, 125_000, 0, 10_000_000) },
  gpt5Mini: {
    id: 'gpt-5-mini',
    provider: 'openai',
    contextTokens: 400_000,
    rates: rates(250_000, 25_000, 0, 2_000_000),
  },
  gpt41: {
    id: 'gpt-4.1',
    provider: 'openai',
    contextTokens: 1_047_576,
    rates: rates(2_000_000, 500_000, 0, 8_000_000),
  },
  flash: {
    id: 'gemini-2.5-flash',
    provider: 'gcp.gemini',
    contextTokens: 1_048_576,
    rates: rates(300_000, 30_000, 0, 2_500_000),
  },
  selfHosted: { id: 'helpdesk-8b-ft', provider: 'vllm', contextTokens: 32_768 },
} as const satisfies Record<string, Model>

export function promptTokens(tokens: Tokens): number {
  return tokens.input + tokens.cacheRead + tokens.cacheWrite
}
