import type { Dialect } from '../dialect.ts'
import { countAsProvider } from '../provider-api.ts'

/** OpenLIT. Its instrumentations of frameworks take counts that the framework has already added up. */
export const openLit: Dialect = {
  scope: /openlit(?!.*(langchain|langgraph|litellm|vercel))/,
  fields: { prompt: ['gen_ai.content.prompt'], completion: ['gen_ai.content.completion'] },
  bookkeeping: /^openlit\./,
  refine: countAsProvider,
}
