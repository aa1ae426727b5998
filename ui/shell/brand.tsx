import type { ReactNode } from 'react'

export function Brand(): ReactNode {
  return (
    <div className="brand">
      <img src="/logo.svg" alt="" width={24} height={24} />
      spanledger
    </div>
  )
}
