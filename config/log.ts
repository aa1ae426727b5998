import { pino } from 'pino'

/** JSON lines on stderr, which leaves stdout to results. */
export const log = pino(
  { level: process.env.SPANLEDGER_LOG_LEVEL ?? 'info', base: null, timestamp: pino.stdTimeFunctions.isoTime },
  process.stderr,
)
