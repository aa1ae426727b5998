import type { ModelSpelling } from '../pricing/types.ts'
import type { Usage } from '../pricing/usage.ts'

export type SpanKind = 'call' | 'tool' | 'agent' | 'retrieval' | 'other'

/** Key, value, key, value, with no key twice. Flat, because one is built for every span. */
export type Pairs = readonly string[]

/** What the run view and the alerts show when a span records it. Lists are comma-separated. */
export type DetailKey =
  | 'error_type'
  | 'exit_code'
  /** Only on a step that is also a model call, whose `inputHash` may be its prompt's. */
  | 'tool_input_hash'
  | 'tool_input_summary'
  | 'tool_result_summary'
  | 'tools_available'
  | 'tools_called'
  | 'delegated_to'
  | 'context_tokens'
  | 'context_max_tokens'
  | 'input_preview'
  | 'output_preview'

/** A span as the log keeps it: one library-neutral shape, without prompt text. Absent text is '', absent numbers 0. */
export interface Span extends ModelSpelling {
  traceId: string
  spanId: string
  parentId: string
  name: string
  /** Whole epoch milliseconds. */
  startMs: number
  endMs: number
  failed: boolean
  scope: string
  kind: SpanKind
  /** What the span does, never with an id in it: `chat`, `embeddings`, `execute_tool`, `invoke_agent`. */
  operation: string
  /** The agent that the library names on this span. */
  agent: string
  /** The library's step, node or task name. */
  step: string
  tool: string
  /** The served tier, as sent. */
  tier: string
  /** The provider's own id for the response; invented ids are left out. */
  responseId: string
  /** `null` when the span records no counts. */
  usage: Usage | null
  /** How many model calls, or tool calls, the span stands for. At least 1. */
  repeats: number
  /** The cost that the span reports itself, in picodollars. */
  reportedCost: bigint
  finishReason: string
  firstTokenMs: number
  /** CRC-32 and size of the prompt, or of a tool's input. */
  inputHash: number
  inputBytes: number
  /** Size of the completion, or of a tool's result. */
  outputBytes: number
  /** Pairs of a `DetailKey` and its value. */
  details: Pairs
  /** The remaining short attributes, with library prefixes removed. Settling reads labels and tags from them. */
  attributes: Pairs
  /** Likewise for the resource; the same array for all its spans. */
  resource: Pairs
}
