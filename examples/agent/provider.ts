import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import type { Server } from 'node:http'
import type { AddressInfo } from 'node:net'
import { serve } from '@hono/node-server'
import { Hono } from 'hono'
import type { ChatCompletionCreateParams } from 'openai/resources'

const ASK_POLICY = {
  id: 'call_1',
  type: 'function',
  function: { name: 'ask_policy', arguments: '{"question":"Order 1042 arrived broken 6 days ago. Refund?"}' },
}

function scriptedAnswer({ tools, messages }: ChatCompletionCreateParams): {
  input: number
  output: number
  message: object
  finish: string
} {
  if (!tools) {
    return { input: 8000, output: 400, message: { content: 'Yes: damaged goods, within 30 days.' }, finish: 'stop' }
  }
  if (messages.at(-1)?.role === 'tool') {
    return { input: 2500, output: 150, message: { content: 'Order 1042 will be refunded in full.' }, finish: 'stop' }
  }
  return { input: 2000, output: 100, message: { content: null, tool_calls: [ASK_POLICY] }, finish: 'tool_calls' }
}

/** A stand-in for OpenAI's chat API with fixed answers and usage, so that the example needs no key and costs nothing. */
export async function startProvider(): Promise<{ baseURL: string; close(): void }> {
  const app = new Hono().post('/v1/chat/completions', async (c) => {
    const request = await c.req.json<ChatCompletionCreateParams>()
    const { input, output, message, finish } = scriptedAnswer(request)
    return c.json({
      id: `chatcmpl-${randomUUID().replaceAll('-', '')}`,
      object: 'chat.completion',
      created: Math.floor(Date.now() / 1000),
      model: request.model,
      choices: [{ index: 0, message: { role: 'assistant', ...message }, finish_reason: finish }],
      usage: { prompt_tokens: input, completion_tokens: output, total_tokens: input + output },
    })
  })
  const server = serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0 }) as Server
  await once(server, 'listening')
  return { baseURL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`, close: () => server.close() }
}
