import type { Dialect } from '../dialect.ts'

/** Mastra's OpenTelemetry exporter. */
export const mastra: Dialect = {
  fields: { firstTokenAt: ['mastra.completion_start_time'] },
  metadataPrefixes: ['mastra.metadata.'],
  renames: { 'mastra.model_step.step_index': 'step.index', 'mastra.metadata.threadId': 'gen_ai.conversation.id' },
  bookkeeping: /^(mastra\.|runId$|toolName$)/,
}
