import { OpenAPIHono, z } from '@hono/zod-openapi'
import { notAChoice, UserError } from '../config/errors.ts'
import type { QueryContext } from '../queries/context.ts'
import type { Access, Caller } from './access/caller.ts'
import type { RouteRule } from './access/route-rules.ts'
import type { Ledger } from './ledger.ts'

export interface ApiEnv {
  Variables: {
    ledger: Ledger
    caller: Caller
    /** `null` when no route matches. */
    rule: RouteRule | null
    /** The only way that a route asks the warehouse a question. */
    query: QueryContext
  }
}

// The routes' validators take no options, so this is the one place to word their complaints.
z.config({
  customError: (issue) => {
    if (issue.code === 'invalid_value') return notAChoice(issue.input, issue.values)
    return issue.code === 'invalid_type' && issue.expected === 'number' ? 'expected a number' : undefined
  },
})

export function access(level: Access): { 'x-access': Access } {
  return { 'x-access': level }
}

export function router(): OpenAPIHono<ApiEnv> {
  return new OpenAPIHono<ApiEnv>({
    defaultHook: (result) => {
      if (result.success) return
      const causes = result.error.issues.map(({ path, message }) =>
        path.length > 0 ? `${path[0]?.toString()}: ${message}` : message,
      )
      throw new UserError(causes.join('\n'))
    },
  })
}

const failureSchema = z.object({ error: z.string().describe('The cause and the remedy.') }).openapi('Failure')

type JsonResponse<Schema> = { description: string; content: { 'application/json': { schema: Schema } } }

export function json<Schema extends z.ZodType>(description: string, schema: Schema): JsonResponse<Schema> {
  return { description, content: { 'application/json': { schema } } }
}

/** The responses of a route that answers in JSON. */
export function answers<Schema extends z.ZodType>(
  description: string,
  schema: Schema,
): { 200: JsonResponse<Schema>; 400: JsonResponse<typeof failureSchema> } {
  return { 200: json(description, schema), 400: json('The request was not understood.', failureSchema) }
}
