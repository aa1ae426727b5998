import type { Dialect } from '../dialect.ts'
import { countAsProvider } from '../provider-api.ts'

/** OpenTelemetry's own instrumentations. OpenAI's follows the conventions; the AWS SDK's copies Bedrock's counts. */
export const otelInstrumentations: Dialect = {
  scope: /instrumentation[-.](aws-sdk|botocore)/,
  fields: { responseId: ['aws.request.id', 'aws.request_id'] },
  bookkeeping: /^aws\./,
  refine: countAsProvider,
}
