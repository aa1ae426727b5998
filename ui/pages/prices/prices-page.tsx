import type { ReactNode } from 'react'
import { FilterBar } from '../../kit/filter-bar.tsx'
import { PageHeader } from '../../kit/layout.tsx'
import { PeriodPicker } from '../../kit/period-picker.tsx'

export function PricesPage(): ReactNode {
  return (
    <>
      <PageHeader title="Prices">
        <PeriodPicker />
      </PageHeader>
      <FilterBar />
    </>
  )
}
