import { pino } from 'pino'
import { messageOf, UserError } from './errors.ts'
import { redact, redactError } from './redact.ts'

const LEVELS = ['debug', 'info', 'warn', 'error', 'silent']

/** JSON lines on stderr, which leaves stdout to results. */
export const log = pino(
  {
    level: chosenLevel(),
    base: null,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    serializers: { err: describe },
    hooks: { streamWrite: redact },
  },
  process.stderr,
)

function chosenLevel(): string {
  const level = process.env.SPANLEDGER_LOG_LEVEL?.trim().toLowerCase() || 'info'
  if (LEVELS.includes(level)) return level
  throw new UserError(`SPANLEDGER_LOG_LEVEL is "${level}". Use one of ${LEVELS.join(', ')}.`)
}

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
