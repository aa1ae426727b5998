import { createRequire } from 'node:module'
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto'
import { registerInstrumentations } from '@opentelemetry/instrumentation'
import { OpenAIInstrumentation } from '@opentelemetry/instrumentation-openai'
import { resourceFromAttributes } from '@opentelemetry/resources'
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node'

// The exporter reads this variable. Its own default, localhost, can resolve to IPv6.
process.env.OTEL_EXPORTER_OTLP_ENDPOINT ||= 'http://127.0.0.1:4318'
export const endpoint = process.env.OTEL_EXPORTER_OTLP_ENDPOINT

export const tracing = new NodeTracerProvider({
  resource: resourceFromAttributes({ 'service.name': 'refund-desk' }),
  spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter({ timeoutMillis: 3000 }))],
})
tracing.register()
registerInstrumentations({ instrumentations: [new OpenAIInstrumentation()] })

// The instrumentation patches the client as it is required; an `import` would need a loader hook.
export const { OpenAI } = createRequire(import.meta.url)('openai') as typeof import('openai')
