import type { ReactNode } from 'react'

export function BillingPage(): ReactNode {
  return null
}
