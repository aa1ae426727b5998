import { parseUsd } from '../../pricing/money.ts'
import { type RunStep, toolRunsOf } from './steps.ts'

export interface Node {
  step: RunStep
  parent: Node | null
  children: Node[]
  depth: number
  descendants: number
  /** Picodollars. */
  subtreeCost: bigint
}

export interface TimeSplit {
  retrieval_ms: number
  first_token_ms: number
  generation_ms: number
  tools_ms: number
}

/** Each step before those beneath it. A step whose parent is missing is a root, as is the first of a cycle. */
export function inTreeOrder(steps: readonly RunStep[]): Node[] {
  const nodes = steps.map(
    (step): Node => ({ step, parent: null, children: [], depth: 0, descendants: 0, subtreeCost: 0n }),
  )
  const byId = new Map(nodes.map((node) => [`${node.step.trace_id} ${node.step.span_id}`, node]))
  for (const node of nodes) {
    node.parent = byId.get(`${node.step.trace_id} ${node.step.parent_span_id}`) ?? null
    node.parent?.children.push(node)
  }

  const placed = new Set<Node>()
  for (const root of [...nodes.filter(({ parent }) => parent === null), ...nodes]) {
    if (placed.has(root)) continue
    root.parent = null
    const waiting = [root]
    for (let node = waiting.pop(); node !== undefined; node = waiting.pop()) {
      placed.add(node)
      node.depth = node.parent === null ? 0 : node.parent.depth + 1
      node.children = node.children.filter((child) => !placed.has(child))
      for (const child of node.children.toReversed()) waiting.push(child)
    }
  }

  for (const node of [...placed].reverse()) {
    if (node.step.cost_usd !== '0') node.subtreeCost += parseUsd(node.step.cost_usd)
    if (node.parent === null) continue
    node.parent.subtreeCost += node.subtreeCost
    node.parent.descendants += node.descendants + 1
  }
  return [...placed]
}

/** A span's time goes to the innermost work: a tool that runs an agent is not charged with that agent's calls. */
export function timeSplitOf(nodes: readonly Node[]): TimeSplit {
  const split = { retrieval_ms: 0, first_token_ms: 0, generation_ms: 0, tools_ms: 0 }
  const beneath = new Map<Node | null, number>()
  for (const node of nodes.toReversed()) {
    const { step } = node
    const isCall = step.calls > 0 || step.outcome === 'refused'
    const works = isCall || toolRunsOf(step) > 0
    const inner = beneath.get(node) ?? 0
    beneath.set(node.parent, (beneath.get(node.parent) ?? 0) + (works ? step.duration_ms : inner))
    const own = works ? Math.max(0, step.duration_ms - inner) : 0
    const waiting = isCall ? Math.min(own, step.first_token_ms) : 0
    split.first_token_ms += waiting
    split[isCall ? 'generation_ms' : step.kind === 'retrieval' ? 'retrieval_ms' : 'tools_ms'] += own - waiting
  }
  return split
}
