import type { Dialect } from '../dialect.ts'
import { readUsageObject } from '../provider-usage.ts'
import { attribute, dig, isObject, structured, textOf } from '../values.ts'

function unquoted(text: string): string {
  return text.startsWith('"') ? textOf(structured(text)) : text
}

/** MLflow Tracing, which writes every value as JSON. */
export const mlflow: Dialect = {
  marks: /^mlflow\.(spanType|chat\.tokenUsage)$/,
  fields: {
    statedKind: ['mlflow.spanType'],
    responseModel: ['mlflow.llm.model'],
    provider: ['mlflow.llm.provider'],
    prompt: ['mlflow.spanInputs'],
    completion: ['mlflow.spanOutputs'],
    toolsAvailable: ['mlflow.chat.tools'],
  },
  renames: { 'mlflow.trace.session': 'session.id', 'mlflow.trace.user': 'user.id' },
  bookkeeping: /^mlflow\./,
  response: { key: 'mlflow.spanOutputs', bodies: (output) => [output] },
  refine(facts, { name, attributes }) {
    facts.requestModel = unquoted(facts.requestModel)
    facts.responseModel = unquoted(facts.responseModel)
    facts.provider = unquoted(facts.provider)
    facts.pairs = facts.pairs.map((text, index) => (index % 2 === 0 ? text : unquoted(text).toWellFormed() || text))
    if (facts.kind === 'agent') facts.agent ||= name
    const usage = structured(attribute(attributes, 'mlflow.chat.tokenUsage'))
    if (isObject(usage)) facts.counts = readUsageObject(usage)
    facts.cost ??= textOf(dig(structured(attribute(attributes, 'mlflow.llm.cost')), 'total_cost')) || null
  },
}
