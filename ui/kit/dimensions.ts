import { LABEL_DIMENSIONS } from '../../config/dimensions.ts'
import { api, useAnswer } from './api.ts'
import type { Choice } from './controls.tsx'
import { titleOf } from './format.ts'
import { usePeriod } from './scope.ts'

/** Every label dimension, and the tags that the period's calls carry. */
export function useDimensions(fallbackPeriod?: string): Choice<string>[] {
  const { data } = useAnswer(api.tags, { query: usePeriod(fallbackPeriod) })
  const tags = data?.keys.map((key) => `tag.${key}`) ?? []
  return [...LABEL_DIMENSIONS, ...tags].map((value) => ({ value, label: titleOf(value) }))
}
