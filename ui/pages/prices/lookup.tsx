import './prices.css'
import type { ReactNode } from 'react'
import { api, useAnswer } from '../../kit/api.ts'
import { Button, Field } from '../../kit/controls.tsx'
import { Card } from '../../kit/layout.tsx'
import { QueryBoundary } from '../../kit/states.tsx'
import { Table } from '../../kit/table.tsx'
import { useUrlState } from '../../kit/url-state.ts'
import { rateColumns, termsOf } from './rate-columns.tsx'

const FIELDS = [
  { name: 'model', label: 'Model', placeholder: 'claude-sonnet-4-5', required: true },
  { name: 'provider', label: 'Provider', placeholder: 'Optional' },
  { name: 'tier', label: 'Tier', placeholder: 'standard' },
]

export function Lookup(): ReactNode {
  const { params, update } = useUrlState()
  const [model = '', provider, tier] = FIELDS.map(({ name }) => params.get(name) || undefined)
  const found = useAnswer(api.prices.lookup, { query: { model, provider, tier } }, { enabled: model !== '' })
  const submit = (form: FormData): void =>
    update(Object.fromEntries(FIELDS.map(({ name }) => [name, String(form.get(name)).trim() || undefined])))
  return (
    <Card title="Look up a model" description="The rates that a call would get now, and why." flush>
      <form className="row price-lookup" action={submit} key={[model, provider, tier].join()}>
        {FIELDS.map((field) => (
          <Field key={field.name} {...field} defaultValue={params.get(field.name) ?? ''} spellCheck={false} />
        ))}
        <Button type="submit">Look up</Button>
      </form>
      {model !== '' && (
        <QueryBoundary query={found} height={120}>
          {({ reasons, prices, model: name }) => (
            <>
              <ul className="price-reasons">
                {reasons.map((reason) => (
                  <li key={reason}>{reason}</li>
                ))}
              </ul>
              {prices.length > 0 && (
                <Table
                  name="Rates looked up"
                  rows={prices}
                  sortParam="lookup_sort"
                  rowKey={({ id }) => id}
                  columns={[
                    { key: 'model', header: 'Model', value: () => name },
                    { key: 'terms', header: 'Applies to', value: termsOf },
                    ...rateColumns(prices, (card) => card, true),
                  ]}
                />
              )}
            </>
          )}
        </QueryBoundary>
      )}
    </Card>
  )
}
