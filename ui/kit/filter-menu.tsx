import { Command } from 'cmdk'
import { type ReactNode, useState } from 'react'
import { api, useAnswer } from './api.ts'
import { Label, Money } from './cells.tsx'
import { useDimensions } from './dimensions.ts'
import { titleOf } from './format.ts'
import { type Filter, narrowed, useScope } from './scope.ts'

interface MenuProps {
  fallbackPeriod: string | undefined
  onChoose(filter: Filter): void
}

/** First a dimension, then one of its values. */
export function FilterMenu(props: MenuProps): ReactNode {
  const [dimension, setDimension] = useState<string>()
  const dimensions = useDimensions(props.fallbackPeriod)
  if (dimension !== undefined) return <Values {...props} dimension={dimension} onBack={() => setDimension(undefined)} />
  return (
    <Command className="filter-menu" label="Filter by">
      <Command.Input autoFocus placeholder="Filter by…" />
      <Command.List label="Dimensions">
        {dimensions.map(({ value, label }) => (
          <Command.Item key={value} className="menu-item" keywords={[value]} onSelect={() => setDimension(value)}>
            <span className="truncate">{label}</span>
          </Command.Item>
        ))}
      </Command.List>
      <Command.Empty className="filter-note">No dimension or tag has that name.</Command.Empty>
    </Command>
  )
}

function Values(props: MenuProps & { dimension: string; onBack(): void }): ReactNode {
  const { dimension, onChoose, onBack } = props
  const [search, setSearch] = useState('')
  const [highlighted, setHighlighted] = useState('')
  const scope = useScope(props.fallbackPeriod)
  const { data, error, isFetching } = useAnswer(api.values, {
    query: { ...scope, where: narrowed(scope.where, dimension), dimension, search },
  })
  // While a search is under way, Enter must not choose a value that only the last one matched.
  const values = (data?.values ?? []).filter(
    ({ value }) => !isFetching || (value ?? '').toLowerCase().includes(search.trim().toLowerCase()),
  )
  const keys = values.map(({ value }) => JSON.stringify(value))
  const label = `Search ${titleOf(dimension).toLowerCase()}`
  const note = error?.message ?? (isFetching ? 'Searching…' : 'No value matches in this period.')
  return (
    <Command
      className="filter-menu"
      label={label}
      shouldFilter={false}
      value={keys.includes(highlighted) ? highlighted : (keys[0] ?? '')}
      onValueChange={setHighlighted}
    >
      <Command.Input
        autoFocus
        placeholder={`${label}…`}
        value={search}
        onValueChange={setSearch}
        onKeyDown={({ key }) => key === 'Backspace' && search === '' && onBack()}
      />
      <Command.List label="Values">
        {values.map(({ value, cost_usd }, index) => (
          <Command.Item
            key={keys[index]}
            value={keys[index]}
            className="menu-item"
            onSelect={() => onChoose({ dimension, negated: false, value })}
          >
            <Label value={value} />
            <span className="muted">
              <Money usd={cost_usd} />
            </span>
          </Command.Item>
        ))}
      </Command.List>
      {values.length === 0 && <p className="filter-note">{note}</p>}
      {data?.more && <p className="filter-note">These cost the most. Type to find others.</p>}
    </Command>
  )
}
