// A refund desk of two agents, traced with OpenTelemetry. With spanledger running: npx tsx examples/agent/main.ts
import { startProvider } from './provider.ts'
import { triage } from './refund-desk.ts'
import { endpoint, OpenAI, tracing } from './tracing.ts'

const provider = await startProvider()
const openai = new OpenAI({ baseURL: provider.baseURL, apiKey: 'not-needed' })
console.log(`The desk says: ${await triage(openai, 'acme', 'Order 1042 arrived broken. Can I have my money back?')}`)
provider.close()

try {
  await tracing.forceFlush()
  console.log(`
Sent one run for tenant acme to ${endpoint}: two calls by triage and one by policy.
See what it cost on the page at that address, or with:

  npx spanledger report --by business_path --period this-week`)
} catch (error) {
  console.error(`
Could not send the spans to ${endpoint} (${error}).
Start spanledger with "npm start", or set OTEL_EXPORTER_OTLP_ENDPOINT to its address.`)
  process.exitCode = 1
}
await tracing.shutdown()
