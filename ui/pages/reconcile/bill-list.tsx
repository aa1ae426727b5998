import { useMutation } from '@tanstack/react-query'
import { Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { plural } from '../../../text/words.ts'
import { api } from '../../kit/api.ts'
import { Label, Money } from '../../kit/cells.tsx'
import { Button } from '../../kit/controls.tsx'
import { displayDays } from '../../kit/format.ts'
import { Badge, Card, Notice } from '../../kit/layout.tsx'
import { type Column, Table } from '../../kit/table.tsx'
import { type Bill, refreshBills } from './bills.ts'

const COLUMNS: Column<Bill>[] = [
  { key: 'name', header: 'File', value: (bill) => bill.name, cell: (bill) => <Label value={bill.name} /> },
  { key: 'providers', header: 'Provider', width: 120, value: (bill) => bill.providers.join(', ') },
  { key: 'account', header: 'Account', width: 120, value: (bill) => bill.account },
  {
    key: 'first_day',
    header: 'Days',
    width: 210,
    value: (bill) => bill.first_day,
    cell: (bill) => displayDays(bill.first_day, bill.last_day),
  },
  { key: 'last_day', header: 'Last day', csvOnly: true, value: (bill) => bill.last_day },
  {
    key: 'total_usd',
    header: 'Total',
    numeric: true,
    value: (bill) => bill.total_usd,
    cell: (bill) => <Money usd={bill.total_usd} />,
  },
  {
    key: 'counted_usd',
    header: 'Counted',
    numeric: true,
    value: (bill) => bill.counted_usd,
    cell: ({ counted_usd, total_usd }) =>
      counted_usd === '0' && total_usd !== '0' ? <Badge>Replaced</Badge> : <Money usd={counted_usd} />,
  },
]

export function BillList({ bills, mayRemove }: { bills: Bill[]; mayRemove: boolean }): ReactNode {
  const { mutate, error } = useMutation({
    mutationFn: (id: string) => api.reconciliations.bills[':id'].$delete({ param: { id } }),
    onSettled: refreshBills,
  })
  const remove: Column<Bill> = {
    key: 'remove',
    header: 'Remove',
    numeric: true,
    width: 84,
    cell: ({ id, name }) => (
      <Button
        variant="ghost"
        icon={Trash2}
        aria-label={`Remove ${name}`}
        onClick={() => confirm(`Remove ${name}? To count it again, you will need the file.`) && mutate(id)}
      />
    ),
  }
  return (
    <>
      {error && <Notice tone="bad">{error.message}</Notice>}
      <Card
        flush
        title="Loaded bills"
        description="Usage on two bills counts once. If they are for different accounts, load each with its own account."
      >
        <Table
          name="Loaded bills"
          rows={bills}
          columns={mayRemove ? [...COLUMNS, remove] : COLUMNS}
          rowKey={({ id }) => id}
          sortParam="bill_sort"
          footer={plural(bills.length, 'bill')}
        />
      </Card>
    </>
  )
}
