import { didYouMean, UserError } from './errors.ts'

/** Each is a column of the `steps` view, in which a missing label is ''. */
export const LABEL_DIMENSIONS = [
  'business_path',
  'business_type',
  'agent',
  'tenant',
  'step',
  'step_type',
  'step_index',
  'tool',
  'model',
  'provider',
  'service',
  'environment',
  'user',
  'session',
  'run',
  'route',
  'agent_version',
  'prompt_version',
] as const

/** Between the parts of a business path or a route. */
export const PATH_SEPARATOR = ' > '

export const TIME_DIMENSIONS = ['hour', 'day', 'week', 'month'] as const

/** How a row was priced. Our own queries group by these; users do not. */
export const PRICE_DIMENSIONS = ['price_status', 'price_id', 'tool_price_id', 'missing_fees'] as const

export type LabelDimension = (typeof LABEL_DIMENSIONS)[number]
export type TimeDimension = (typeof TIME_DIMENSIONS)[number]
export type PriceDimension = (typeof PRICE_DIMENSIONS)[number]
export type TagDimension = `tag.${string}`
export type Dimension = LabelDimension | TimeDimension | TagDimension

const NAMED: readonly string[] = [...LABEL_DIMENSIONS, ...TIME_DIMENSIONS]

export function isTimeDimension(name: string): name is TimeDimension {
  return (TIME_DIMENSIONS as readonly string[]).includes(name)
}

export function isTagDimension(name: string): name is TagDimension {
  return name.startsWith('tag.')
}

export function parseDimension(typed: string): Dimension {
  const text = typed.trim()
  if (/^tag\../i.test(text)) return `tag.${text.slice(4)}`
  const name = text.toLowerCase().replace(/[- ]/g, '_')
  if (NAMED.includes(name)) return name as Dimension
  const hint = didYouMean(name, NAMED) || ` Use one of ${NAMED.join(', ')}, or tag.<key> for any other label.`
  throw new UserError(`There is no dimension "${text}".${hint}`)
}
