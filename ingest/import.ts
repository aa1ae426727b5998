import { partsOf } from './formats/file-parts.ts'
import type { Problem } from './formats/raw-span.ts'
import type { Receiver } from './receiver.ts'

export interface ImportResult {
  spans: number
  rejected: number
  /** The first of them. */
  problems: Problem[]
}

const MAX_LISTED_PROBLEMS = 1_000

/** Appends a file of any format to the log. A bad record is noted, and the rest still loads. */
export async function importFile(receiver: Receiver, bytes: AsyncIterable<Uint8Array>): Promise<ImportResult> {
  const result: ImportResult = { spans: 0, rejected: 0, problems: [] }
  const commits: Promise<void>[] = []
  for await (const { accepted, problems, committed } of receiver.acceptFile(partsOf(bytes))) {
    result.spans += accepted
    result.rejected += problems.length
    result.problems.push(...problems.slice(0, MAX_LISTED_PROBLEMS - result.problems.length))
    if (committed !== commits.at(-1)) commits.push(committed)
    // Reading goes on while two commits are under way.
    if (commits.length > 2) await commits.shift()
  }
  await Promise.all(commits)
  result.problems.sort((a, b) => a.line - b.line)
  return result
}
