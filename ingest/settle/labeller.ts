import { LRUCache } from 'lru-cache'
import { PATH_SEPARATOR } from '../../config/dimensions.ts'
import type { Settings } from '../../config/settings.ts'
import { resourceText } from '../log/span-row.ts'
import type { Pairs, Span } from '../span.ts'
import { LABEL_KEYS, type Label } from './label-keys.ts'
import { copyLabels, type Labels, mergeTags, NO_LABELS, tagValue } from './labels.ts'
import type { Step } from './step.ts'

interface Meaning {
  label: Label
  index: number
  /** The lowest wins; a key from the settings is below zero. */
  rank: number
}

const LABELS = Object.keys(LABEL_KEYS) as Label[]
const AGENT = LABELS.indexOf('agent')
const TRACE_LABELS = ['tenant', 'business_type', 'run'] as const
/** Agents that call each other in a loop would otherwise make a new path at every level. */
const MAX_PATH_AGENTS = 8

/** Gives each step its own labels, else its nearest ancestor's, else its resource's. */
export class Labeller {
  readonly #meanings = new Map<string, Meaning[]>()
  readonly #ranks = new Int32Array(LABELS.length)
  readonly #resources = new LRUCache<string, Labels>({ max: 10_000 })
  #lastResource: Pairs | null = null
  #lastResourceLabels = NO_LABELS

  constructor(mapping: Settings['labels']) {
    for (const [index, label] of LABELS.entries()) {
      const custom: readonly string[] = (mapping as Partial<Record<Label, string[]>>)[label] ?? []
      for (const [position, key] of [...custom, ...LABEL_KEYS[label]].entries()) {
        const meaning = { label, index, rank: position - custom.length }
        this.#meanings.set(key, [...(this.#meanings.get(key) ?? []), meaning])
      }
    }
  }

  /** `steps` has parents first. */
  label(steps: readonly Step[]): void {
    this.#inherit(steps, null)
    if (!steps.some(hasLostParent)) return
    const named = TRACE_LABELS.map((label) => [label, onlyValue(steps, label)] as const).filter(([, value]) => value)
    if (named.length > 0) this.#inherit(steps, Object.fromEntries(named))
  }

  #inherit(steps: readonly Step[], whenParentIsLost: Partial<Labels> | null): void {
    for (const step of steps) {
      const { span, parent } = step
      const resource = this.#resourceLabels(span.resource)
      let base = resource
      if (parent === null) {
        if (whenParentIsLost !== null && hasLostParent(step))
          base = Object.assign(copyLabels(resource), whenParentIsLost)
      } else {
        const above = parent.span.resource === span.resource ? resource : this.#resourceLabels(parent.span.resource)
        base = above === resource ? parent.labels : crossService(parent.labels, above, resource)
      }
      step.labels = this.#ownLabels(base, span)
    }
  }

  #ownLabels(base: Labels, span: Span): Labels {
    if (span.attributes.length === 0 && span.agent === '' && span.step === '' && span.tool === '') return base
    const labels = this.#overlay(base, span.attributes)
    let namesAgent = (labels.stated & (1 << AGENT)) !== 0
    if (span.agent !== '' && !(namesAgent && (this.#ranks[AGENT] as number) < 0)) {
      labels.agent = span.agent
      namesAgent = true
    }
    if (namesAgent) {
      labels.stated |= 1 << AGENT
      if (base.agents === '' || labels.agent !== base.agent) labels.agents = extendPath(base.agents, labels.agent)
    }
    labels.stated |= base.stated
    labels.libraryStep = span.step || base.libraryStep
    labels.tool = span.tool || base.tool
    return labels
  }

  /** A copy of `base` under these attributes, whose `stated` has only the labels found among them. */
  #overlay(base: Labels, attributes: Pairs): Labels {
    const labels = copyLabels(base)
    labels.stated = 0
    let tags: string[] | null = null
    for (let at = 0; at < attributes.length; at += 2) {
      const key = attributes[at] as string
      const value = attributes[at + 1] as string
      if (value === '') continue
      const meanings = this.#meanings.get(key)
      if (meanings === undefined) {
        tags ??= []
        tags.push(key, value)
        continue
      }
      for (const { label, index, rank } of meanings) {
        if (labels.stated & (1 << index) && (this.#ranks[index] as number) <= rank) continue
        labels[label] = value
        labels.stated |= 1 << index
        this.#ranks[index] = rank
      }
    }
    if (tags !== null) labels.tags = mergeTags(tags, base.tags)
    return labels
  }

  #resourceLabels(resource: Pairs): Labels {
    if (resource === this.#lastResource) return this.#lastResourceLabels
    const text = resourceText(resource)
    let labels = this.#resources.get(text)
    if (labels === undefined) {
      labels = this.#overlay(NO_LABELS, resource)
      labels.stated = 0
      this.#resources.set(text, labels)
    }
    this.#lastResource = resource
    this.#lastResourceLabels = labels
    return labels
  }
}

function hasLostParent(step: Step): boolean {
  return step.parent === null && step.span.parentId !== ''
}

function onlyValue(steps: readonly Step[], label: Label): string {
  let only = ''
  for (const { labels } of steps) {
    if (only !== '' && labels[label] !== '' && labels[label] !== only) return ''
    only ||= labels[label]
  }
  return only
}

/** Under a parent from another resource, what spans stated still holds, and the child's resource comes next. */
function crossService(inherited: Labels, parentResource: Labels, resource: Labels): Labels {
  const labels = copyLabels(inherited)
  for (const [index, label] of LABELS.entries()) {
    if (label === 'service' || !(inherited.stated & (1 << index))) labels[label] = resource[label] || inherited[label]
  }
  const statedTags = inherited.tags.filter((_, at, tags) => {
    const keyAt = at - (at % 2)
    return tagValue(parentResource.tags, tags[keyAt] as string) !== tags[keyAt + 1]
  })
  labels.tags = mergeTags(mergeTags(statedTags, resource.tags), inherited.tags)
  return labels
}

function extendPath(agents: string, agent: string): string {
  if (agents === '') return agent
  const outer = agents.split(PATH_SEPARATOR, MAX_PATH_AGENTS - 1)
  return [...outer, agent].join(PATH_SEPARATOR)
}
