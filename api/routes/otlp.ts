import { createRoute } from '@hono/zod-openapi'
import type { Context } from 'hono'
import { UserError } from '../../config/errors.ts'
import { encodeExportResponse, encodeStatus } from '../../ingest/formats/otlp-response.ts'
import type { Encoding } from '../../ingest/formats/request.ts'
import type { Receipt } from '../../ingest/receiver.ts'
import { countSpans, type Transport } from '../activity.ts'
import { failureOf } from '../failures.ts'
import { withBody } from '../request-body.ts'
import { type ApiEnv, access, router } from '../router.ts'

const CONTENT_TYPES: Record<Encoding, string> = { protobuf: 'application/x-protobuf', json: 'application/json' }
const LISTED_PROBLEMS = 5

/** The response, once the spans are on disk. A step of its own, so that the body is not held meanwhile. */
export async function acknowledge(
  { accepted, problems, committed }: Receipt,
  encoding: Encoding,
  transport: Transport,
): Promise<Uint8Array<ArrayBuffer>> {
  await committed
  countSpans(transport, accepted, problems.length)
  const causes = problems
    .slice(0, LISTED_PROBLEMS)
    .map(({ line, cause }) => (line > 1 ? `line ${line}: ${cause}` : cause))
  return encodeExportResponse(encoding, problems.length, causes.join('; '))
}

function encodingOf(c: Context): Encoding | null {
  const type = c.req.header('content-type') ?? ''
  if (/^application\/(x-)?protobuf\s*(;|$)/i.test(type)) return 'protobuf'
  return /^application\/(x-)?(json|jsonl|ndjson|jsonlines)\s*(;|$)/i.test(type) ? 'json' : null
}

async function receive(c: Context<ApiEnv>): Promise<Response> {
  const encoding = encodingOf(c)
  if (encoding === null) {
    throw new UserError('The content type must be application/x-protobuf or application/json.', 'unsupported')
  }
  const receipt = await withBody(c, (body) => c.var.ledger.pipeline.receiver.acceptRequest(body, encoding))
  const response = await acknowledge(receipt, encoding, 'http')
  return new Response(response, { headers: { 'Content-Type': CONTENT_TYPES[encoding] } })
}

/** OTLP wants a failure as a `google.rpc.Status`, in the request's own encoding. */
export function otlpFailure(error: unknown, c: Context<ApiEnv>): Response {
  const { status, message, headers } = failureOf(error, c.var.caller)
  const encoding = encodingOf(c) ?? 'json'
  return new Response(encodeStatus(encoding, message), {
    status,
    headers: { ...headers, 'Content-Type': CONTENT_TYPES[encoding] },
  })
}

/** The second is where Langfuse's SDKs post, under their base URL. */
export const OTLP_PATHS = ['/v1/traces', '/api/public/otel/v1/traces']

export const otlpRoutes = router()

for (const path of OTLP_PATHS) {
  const route = createRoute({
    method: 'post',
    path,
    summary: 'Send spans: OTLP protobuf or JSON, or a plain JSON format, optionally with gzip',
    ...access('ingest'),
    responses: {
      200: { description: 'Stored. partial_success counts any spans that were rejected.' },
      400: { description: 'The body cannot be decoded.' },
      401: { description: 'The key is missing, unknown or revoked.' },
      403: { description: 'The key may not send spans.' },
      413: { description: 'The body is too large.' },
      415: { description: 'The content type or encoding is not supported.' },
      503: { description: 'Send it again after Retry-After.' },
    },
  })
  otlpRoutes.openapi(route, receive)
}
