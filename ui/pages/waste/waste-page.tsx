import type { ReactNode } from 'react'

export function WastePage(): ReactNode {
  return null
}
