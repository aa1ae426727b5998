/** Token classes. They are disjoint and together make up the call. */
export const TOKEN_CLASSES = ['input', 'cache_read', 'cache_write', 'output'] as const
export type TokenClass = (typeof TOKEN_CLASSES)[number]

/** Counts that can have a rate of their own: shares of a token class, or fees (`null`). */
export const USAGE_PARTS = {
  input_audio: 'input',
  input_image: 'input',
  cache_read_audio: 'cache_read',
  cache_read_image: 'cache_read',
  cache_write_1h: 'cache_write',
  reasoning: 'output',
  output_audio: 'output',
  output_image: 'output',
  web_search: null,
  file_search: null,
} as const satisfies Record<string, TokenClass | null>
export type UsagePart = keyof typeof USAGE_PARTS
export type UsageParts = Partial<Record<UsagePart, number>>

export interface Usage extends Record<TokenClass, number> {
  /** Only counts above zero, or `null` for none. The shares of a class never exceed it. */
  parts: UsageParts | null
}

/** The whole prompt, cached or not. */
export function promptTokens(usage: Usage): number {
  return usage.input + usage.cache_read + usage.cache_write
}
