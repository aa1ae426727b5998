import { UserError } from '../config/errors.ts'

const PATIENCE_MS = 3_000

/** For the small questions that must fail, rather than hang, when ClickHouse does not answer. */
export function promptly<Result>(question: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new UserError('ClickHouse is not answering.', 'unavailable')), PATIENCE_MS)
    question.then(resolve, reject).finally(() => clearTimeout(timer))
  })
}
