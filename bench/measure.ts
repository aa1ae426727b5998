import { table } from '../cli/output/table.ts'

export async function millisecondsOf(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now()
  await work()
  return performance.now() - began
}

export function quantile(values: readonly number[], fraction: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(fraction * values.length) - 1] ?? Number.NaN
}

/** The median time of several runs, after one to warm up. */
export async function medianMs(work: () => Promise<unknown>, runs = 7): Promise<number> {
  await work()
  const times: number[] = []
  while (times.length < runs) times.push(await millisecondsOf(work))
  return quantile(times, 0.5)
}

export const ms = (time: number): string => `${time < 100 ? time.toFixed(1) : Math.round(time)} ms`
export const rate = (perSecond: number): string => `${(Math.round(perSecond / 100) * 100).toLocaleString('en-US')}/s`
export const times = (ratio: number): string => `${ratio.toFixed(ratio < 3 ? 2 : 1)}x`

export function show(title: string, header: readonly string[], rows: readonly (readonly string[])[]): void {
  const columns = header.map((name, index) => ({
    title: name,
    figures: index > 0,
    cell: (row: readonly string[]) => row[index] ?? '',
  }))
  console.log(`\n${title}\n${table(columns, rows)}`)
}
