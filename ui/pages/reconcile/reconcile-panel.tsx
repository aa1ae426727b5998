import type { ReactNode } from 'react'

export function ReconcilePanel(): ReactNode {
  return null
}
