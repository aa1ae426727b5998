import type { ReactNode } from 'react'
import type { Answer, api } from '../../kit/api.ts'
import { Label } from '../../kit/cells.tsx'
import { colourOf } from '../../kit/colours.ts'
import { titleOf } from '../../kit/format.ts'
import { Cost } from '../explore/totals.tsx'

export type Waste = Answer<typeof api.waste.$get>
export type Finding = Waste['findings'][number]

export function kindColour(kind: Finding['kind']): string {
  return colourOf('waste', kind)
}

export function Kind({ kind }: Pick<Finding, 'kind'>): ReactNode {
  return <Label value={titleOf(kind)} colour={kindColour(kind)} />
}

export function Wasted({ usd, unpriced }: { usd: string; unpriced: boolean }): ReactNode {
  return <Cost of={{ cost_usd: usd, unpriced_calls: Number(unpriced) }} />
}
