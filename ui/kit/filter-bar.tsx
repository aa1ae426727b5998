import './filter-bar.css'
import { ListFilter, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { Label } from './cells.tsx'
import { Button } from './controls.tsx'
import { FilterMenu } from './filter-menu.tsx'
import { displayLabel, titleOf } from './format.ts'
import { Popover } from './popover.tsx'
import { filterText, readFilter, useScope } from './scope.ts'
import { useUrlState } from './url-state.ts'

/** Keeps filters in the URL's `where`; read them with `useScope`. Its children come before the filters. */
export function FilterBar({ fallbackPeriod, children }: { fallbackPeriod?: string; children?: ReactNode }): ReactNode {
  const { update } = useUrlState()
  const where = [...new Set(useScope().where)]
  const replace = (text: string, ...others: string[]): void =>
    update({ where: where.flatMap((each) => (each === text ? others : each)) })
  return (
    <div className="row">
      {children}
      <Popover label="Add a filter" trigger={<Button icon={ListFilter}>Filter</Button>}>
        {(close) => (
          <FilterMenu
            fallbackPeriod={fallbackPeriod}
            onChoose={(filter) => {
              update({ where: [...new Set([...where, filterText(filter)])] })
              close()
            }}
          />
        )}
      </Popover>
      {where.map((text) => {
        const filter = readFilter(text)
        return (
          <span key={text} className="filter-chip">
            <span className="muted">{titleOf(filter.dimension)}</span>
            <button
              type="button"
              title={filter.negated ? 'Keep only this' : 'Leave this out'}
              onClick={() => replace(text, filterText({ ...filter, negated: !filter.negated }))}
            >
              {filter.negated ? 'is not' : 'is'}
            </button>
            <Label value={filter.value} />
            <button
              type="button"
              aria-label={`Remove filter: ${titleOf(filter.dimension)} ${displayLabel(filter.value)}`}
              onClick={() => replace(text)}
            >
              <X />
            </button>
          </span>
        )
      })}
      {where.length > 1 && (
        <Button variant="ghost" onClick={() => update({ where: undefined })}>
          Clear filters
        </Button>
      )}
    </div>
  )
}
