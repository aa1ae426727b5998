import { Printer } from 'lucide-react'
import type { ReactNode } from 'react'
import { api } from '../../kit/api.ts'
import { DownloadButton } from '../../kit/controls.tsx'
import { saveStatement, useStatementQuery } from './statement.ts'

const FILES = [
  { format: 'xlsx', label: 'Excel' },
  { format: 'csv', label: 'CSV' },
  { format: 'focus', label: 'FOCUS' },
  { format: 'json', label: 'JSON' },
] as const

export function Downloads(): ReactNode {
  const query = useStatementQuery()
  const printable = api.export.$url({ query: { ...query, format: 'html' } }).href
  return (
    <>
      {FILES.map(({ format, label }) => (
        <DownloadButton key={format} save={() => saveStatement(query, format)} aria-label={`Download ${label}`}>
          {label}
        </DownloadButton>
      ))}
      <a className="button secondary" href={printable} target="_blank" rel="noreferrer" title="A page for each tenant">
        <Printer />
        Print
      </a>
    </>
  )
}
