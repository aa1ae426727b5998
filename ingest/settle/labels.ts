import { PATH_SEPARATOR } from '../../config/dimensions.ts'
import type { Pairs } from '../span.ts'
import type { Label } from './label-keys.ts'

/** What a step is attributed to. Steps that add nothing share their parent's object, so never change one in place. */
export interface Labels extends Record<Label, string> {
  /** The agents from the root down, as `triage > policy`. */
  agents: string
  libraryStep: string
  /** The nearest tool at or above the step. */
  tool: string
  tags: Pairs
  /** One bit for each label that a span stated, as opposed to a resource. */
  stated: number
}

export const NO_LABELS: Labels = {
  tenant: '',
  business_type: '',
  business_path: '',
  run: '',
  session: '',
  user: '',
  agent: '',
  agent_version: '',
  prompt_version: '',
  step: '',
  step_type: '',
  step_index: '',
  service: '',
  environment: '',
  agents: '',
  libraryStep: '',
  tool: '',
  tags: [],
  stated: 0,
}

/** Spelled out, because a spread with changes takes several times as long and this runs for most spans. */
export function copyLabels(from: Labels): Labels {
  return {
    tenant: from.tenant,
    business_type: from.business_type,
    business_path: from.business_path,
    run: from.run,
    session: from.session,
    user: from.user,
    agent: from.agent,
    agent_version: from.agent_version,
    prompt_version: from.prompt_version,
    step: from.step,
    step_type: from.step_type,
    step_index: from.step_index,
    service: from.service,
    environment: from.environment,
    agents: from.agents,
    libraryStep: from.libraryStep,
    tool: from.tool,
    tags: from.tags,
    stated: from.stated,
  }
}

/** Inherited tags would otherwise grow with the depth of a trace. */
const MAX_TAGS = 64

export function businessPathOf(labels: Labels): string {
  if (labels.business_path !== '') return labels.business_path
  const agents = labels.agents || labels.agent
  return labels.business_type && agents
    ? labels.business_type + PATH_SEPARATOR + agents
    : labels.business_type || agents
}

/** `first`, then what `second` has for other keys. */
export function mergeTags(first: Pairs, second: Pairs): Pairs {
  if (first.length === 0 || second.length === 0) return first.length === 0 ? second : first
  const merged = first.slice()
  for (let index = 0; index < second.length && merged.length < 2 * MAX_TAGS; index += 2) {
    if (tagValue(first, second[index] as string) === undefined)
      merged.push(second[index] as string, second[index + 1] as string)
  }
  return merged
}

export function tagValue(tags: Pairs, key: string): string | undefined {
  for (let index = 0; index < tags.length; index += 2) if (tags[index] === key) return tags[index + 1]
  return undefined
}

/** The labels of a billed call, with their gaps filled from another record of it. */
export function fillLabels(own: Labels, other: Labels): Labels {
  const filled = { ...own, tags: mergeTags(own.tags, other.tags) }
  for (const name of Object.keys(own) as (keyof Labels)[]) {
    if (name !== 'tags' && name !== 'stated') filled[name] ||= other[name]
  }
  // An instrumentation that lost its context hangs off an outer agent; the other copy knows the inner one.
  if (other.agents !== '' && (own.agents === '' || other.agents.startsWith(own.agents + PATH_SEPARATOR))) {
    filled.agents = other.agents
    filled.agent = other.agent
  }
  return filled
}
