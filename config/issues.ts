import type { z } from 'zod'
import { didYouMean, notAChoice } from './errors.ts'
import { settingsJsonSchema } from './settings.ts'

type Issue = z.core.$ZodIssue
type JsonSchema = z.core.JSONSchema._JSONSchema

interface Problem {
  path: PropertyKey[]
  message: string
}

const TYPE_NAMES: Record<string, string> = {
  array: 'a list, each entry starting with "- "',
  boolean: 'true or false',
  int: 'a whole number',
  number: 'a number',
  object: '"key: value" pairs',
  record: '"key: value" pairs',
  string: 'text (put it in quotes)',
}

/** Words for zod's own complaints. A field's own message comes first. */
export function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_value') return notAChoice(issue.input, issue.values)
  return issue.code === 'invalid_type' ? `expected ${TYPE_NAMES[issue.expected] ?? issue.expected}` : undefined
}

export function problemsOf(issue: Issue, parent: PropertyKey[] = []): Problem[] {
  const path = [...parent, ...issue.path]
  if (issue.code === 'unrecognized_keys') {
    const known = keysAt(settingsJsonSchema(), path)
    return issue.keys.map((key) => ({
      path: [...path, key],
      message: `unknown key.${didYouMean(key, known) || ` The keys here are ${known.join(', ')}.`}`,
    }))
  }
  if (issue.code === 'invalid_union' && issue.message === 'Invalid input') {
    const meant = issue.errors.find((branch) => !branch.some(isWrongShape)) ?? issue.errors[0]
    if (meant) return meant.flatMap((inner) => problemsOf(inner, path))
  }
  if (issue.input === undefined && ['invalid_type', 'invalid_union'].includes(issue.code)) {
    return [{ path, message: `missing; ${issue.message}` }]
  }
  return [{ path, message: issue.message }]
}

function isWrongShape(issue: Issue): boolean {
  return issue.path.length === 0 && (issue.code === 'invalid_type' || issue.code === 'invalid_union')
}

function keysAt(schema: JsonSchema | JsonSchema[] | undefined, path: PropertyKey[]): string[] {
  if (Array.isArray(schema)) return [...new Set(schema.flatMap((branch) => keysAt(branch, path)))]
  if (typeof schema !== 'object') return []
  const branches = schema.anyOf ?? schema.oneOf
  if (branches) return keysAt(branches, path)
  const [step, ...rest] = path
  if (step === undefined) return Object.keys(schema.properties ?? {})
  if (typeof step === 'number') return keysAt(schema.items, rest)
  return keysAt(schema.properties?.[String(step)] ?? schema.additionalProperties, rest)
}
