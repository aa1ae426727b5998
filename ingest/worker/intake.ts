/** The receiver of the same process, as the worker sees it. */
export interface Intake {
  /** Rejects spans that start before this time from now on, and resolves when those let in earlier are queued. */
  closeBefore(epochMs: number): Promise<void>
}
