import type { ReactNode } from 'react'
import { FilterBar } from '../../kit/filter-bar.tsx'
import { PageHeader } from '../../kit/layout.tsx'
import { PeriodPicker } from '../../kit/period-picker.tsx'

export function QualityPage(): ReactNode {
  return (
    <>
      <PageHeader title="Quality">
        <PeriodPicker />
      </PageHeader>
      <FilterBar />
    </>
  )
}
