import type { Dialect } from '../dialect.ts'
import { adk } from './adk.ts'
import { aiSdk } from './ai-sdk.ts'
import { anthropic } from './anthropic.ts'
import { claudeCode } from './claude-code.ts'
import { genAi } from './gen-ai.ts'
import { genkit } from './genkit.ts'
import { langChain } from './langchain.ts'
import { langfuse } from './langfuse.ts'
import { liteLlm } from './litellm.ts'
import { mastra } from './mastra.ts'
import { mlflow } from './mlflow.ts'
import { openInference } from './openinference.ts'
import { openLit } from './openlit.ts'
import { openLlmetry } from './openllmetry.ts'
import { otelInstrumentations } from './otel-instrumentations.ts'
import { plain } from './plain.ts'
import { pydanticAi } from './pydantic-ai.ts'
import { strands } from './strands.ts'
import { traccia } from './traccia.ts'

/** Where two libraries on one span disagree, the earlier wins. A span tracks them in 32 bits. */
export const DIALECTS: readonly Dialect[] = [
  genAi,
  langChain,
  aiSdk,
  anthropic,
  otelInstrumentations,
  openInference,
  langfuse,
  openLlmetry,
  strands,
  mastra,
  openLit,
  adk,
  genkit,
  liteLlm,
  pydanticAi,
  mlflow,
  claudeCode,
  plain,
  traccia,
]
