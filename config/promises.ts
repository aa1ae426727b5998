/** Like `Promise.all`, but a failure leaves nothing running behind the caller's back. */
export async function allEnded(tasks: readonly Promise<unknown>[]): Promise<void> {
  await Promise.allSettled(tasks)
  await Promise.all(tasks)
}
