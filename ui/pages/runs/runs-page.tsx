import './runs.css'
import type { ReactNode } from 'react'
import { navigate } from 'wouter/use-browser-location'
import { Segmented } from '../../kit/controls.tsx'
import { FilterBar } from '../../kit/filter-bar.tsx'
import { PageHeader } from '../../kit/layout.tsx'
import { PeriodPicker } from '../../kit/period-picker.tsx'
import { useUrlParam, useUrlState } from '../../kit/url-state.ts'
import { IdForm } from './id-form.tsx'
import { runHref } from './links.ts'
import { RunCosts } from './run-costs.tsx'
import { RunList } from './run-list.tsx'

const VIEWS = [
  { value: 'run', label: 'Runs' },
  { value: 'session', label: 'Sessions' },
  { value: 'business_path', label: 'By path' },
  { value: 'route', label: 'By route' },
] as const

export function RunsPage(): ReactNode {
  const { update } = useUrlState()
  const [by] = useUrlParam(
    'by',
    'run',
    VIEWS.map(({ value }) => value),
  )
  const show = (view: string): void =>
    update({ by: view === 'run' ? undefined : view, sort: undefined, offset: undefined })
  return (
    <>
      <PageHeader title="Runs">
        <FilterBar />
        <PeriodPicker />
      </PageHeader>
      <div className="row spread">
        <Segmented label="View" value={by} options={VIEWS} onChange={show} />
        <IdForm label="Open a run, trace or session id" onSubmit={(id) => id && navigate(runHref(id))} />
      </div>
      {by === 'run' || by === 'session' ? <RunList group={by} /> : <RunCosts by={by} />}
    </>
  )
}
