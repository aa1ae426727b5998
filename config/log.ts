import { pino } from 'pino'
import { messageOf } from './errors.ts'
import { redact, redactError } from './redact.ts'

/** JSON lines on stderr, which leaves stdout to results. */
export const log = pino(
  {
    level: process.env.SPANLEDGER_LOG_LEVEL ?? 'info',
    base: null,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    serializers: { err: describe },
    hooks: { streamWrite: redact },
  },
  process.stderr,
)

/** Only these fields, because an error's others may hold what it was given. */
function describe(error: unknown): object {
  const { name, code, stack, cause } = Object(error) as Partial<NodeJS.ErrnoException>
  return {
    type: name,
    code,
    message: redactError(messageOf(error)),
    cause: cause === undefined ? undefined : redactError(messageOf(cause)),
    stack: stack?.match(/(?<=^ {4}at ).*/gm),
  }
}
