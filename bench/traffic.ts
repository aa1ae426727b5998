import { deepStrictEqual } from 'node:assert'
import { Agent, request } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Sums } from '../demo/totals.ts'
import { formatUsd } from '../pricing/money.ts'
import type { WorkloadRequest } from './workload.ts'

const SENDERS = 40
const agent = new Agent({ keepAlive: true, timeout: 2_000 })

async function post(url: string, body: Buffer): Promise<void> {
  const headers = { 'Content-Type': body[0] === 0x7b ? 'application/json' : 'application/x-protobuf' }
  for (;;) {
    const status = await new Promise<number | undefined>((resolve, reject) => {
      request(`${url}/v1/traces`, { method: 'POST', agent, headers }, (response) => {
        response.resume().on('end', () => resolve(response.statusCode))
      })
        .on('error', reject)
        .end(body)
    })
    if (status === 200) return
    if (status !== 503) throw new Error(`The server answered ${status}`)
    await sleep(1_000)
  }
}

/** Sends as fast as they are acknowledged, and returns the last request. */
export async function sendAll(
  url: string,
  requests: Iterable<WorkloadRequest>,
  senders = SENDERS,
): Promise<WorkloadRequest> {
  const queue = requests[Symbol.iterator]()
  let last: WorkloadRequest | undefined
  const sender = async (): Promise<void> => {
    for (let next = queue.next(); !next.done; next = queue.next()) {
      last = next.value
      await post(url, last.body)
    }
  }
  await Promise.all(Array.from({ length: senders }, sender))
  return last as WorkloadRequest
}

/** Sends at a steady rate, and calls `acknowledged` after each request. */
export async function sendSteadily(
  url: string,
  requests: readonly WorkloadRequest[],
  spansPerSecond: number,
  acknowledged: (sent: WorkloadRequest) => void = () => {},
): Promise<void> {
  let due = performance.now()
  const sent: Promise<void>[] = []
  for (const next of requests) {
    await sleep(Math.max(0, due - performance.now()))
    due += (1_000 * next.spans) / spansPerSecond
    sent.push(post(url, next.body).then(() => acknowledged(next)))
  }
  await Promise.all(sent)
}

export async function getText(url: string, path: string): Promise<string> {
  const response = await fetch(`${url}/api/v1/${path}`)
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`)
  return response.text()
}

export async function untilSettled(url: string): Promise<void> {
  await getText(url, 'status?wait=true')
}

/** What a report's total must be, in its own words. */
export function expectedTotal(sums: Sums): Record<string, number | string> {
  return {
    runs: sums.runs,
    calls: sums.calls,
    input_tokens: sums.input,
    cache_read_tokens: sums.cacheRead,
    cache_write_tokens: sums.cacheWrite,
    output_tokens: sums.output,
    cost_usd: formatUsd(sums.costPicodollars),
  }
}

/** Throws unless a report has the generator's own totals. */
export function checkTotal(report: string, expected: Record<string, number | string>): void {
  const { total } = JSON.parse(report)
  deepStrictEqual(Object.fromEntries(Object.keys(expected).map((name) => [name, total[name]])), expected)
}
