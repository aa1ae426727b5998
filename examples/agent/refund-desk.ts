import { type Attributes, SpanStatusCode, trace } from '@opentelemetry/api'
import type { OpenAI } from 'openai'
import type { ChatCompletionMessageParam, ChatCompletionTool } from 'openai/resources'

const tracer = trace.getTracer('refund-desk')

function inSpan(name: string, attributes: Attributes, work: () => Promise<string>): Promise<string> {
  return tracer.startActiveSpan(name, { attributes }, async (span) => {
    try {
      return await work()
    } catch (error) {
      span.setStatus({ code: SpanStatusCode.ERROR })
      throw error
    } finally {
      span.end()
    }
  })
}

function asAgent(name: string, labels: Attributes, work: () => Promise<string>): Promise<string> {
  const attributes = { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.agent.name': name, ...labels }
  return inSpan(`invoke_agent ${name}`, attributes, work)
}

function asTool(name: string, work: () => Promise<string>): Promise<string> {
  return inSpan(`execute_tool ${name}`, { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': name }, work)
}

function policy(openai: OpenAI, question: string): Promise<string> {
  return asAgent('policy', {}, async () => {
    const completion = await openai.chat.completions.create({
      model: 'gpt-4.1',
      messages: [
        { role: 'system', content: 'Decide whether the returns policy allows a refund.' },
        { role: 'user', content: question },
      ],
    })
    return completion.choices[0]?.message.content ?? ''
  })
}

const tools: ChatCompletionTool[] = [
  {
    type: 'function',
    function: {
      name: 'ask_policy',
      description: 'Ask the policy agent whether a refund is allowed.',
      parameters: { type: 'object', properties: { question: { type: 'string' } }, required: ['question'] },
    },
  },
]

/** The labels go on this outermost span only. Every call beneath it inherits them. */
export function triage(openai: OpenAI, tenant: string, request: string): Promise<string> {
  return asAgent('triage', { tenant_id: tenant, business_type: 'refund' }, async () => {
    const messages: ChatCompletionMessageParam[] = [{ role: 'user', content: request }]
    for (;;) {
      const completion = await openai.chat.completions.create({ model: 'gpt-4.1-mini', messages, tools })
      const message = completion.choices[0]?.message
      if (!message?.tool_calls) return message?.content ?? ''
      messages.push(message)
      for (const call of message.tool_calls.filter((call) => call.type === 'function')) {
        const { question } = JSON.parse(call.function.arguments) as { question: string }
        const content = await asTool(call.function.name, () => policy(openai, question))
        messages.push({ role: 'tool', tool_call_id: call.id, content })
      }
    }
  })
}
