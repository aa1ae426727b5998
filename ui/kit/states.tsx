import './states.css'
import type { UseQueryResult } from '@tanstack/react-query'
import { CircleAlert, Inbox, type LucideIcon, RotateCw } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from './controls.tsx'

interface EmptyProps {
  title: string
  icon?: LucideIcon
  action?: ReactNode
  children?: ReactNode
}

export function Empty({ title, icon: Icon = Inbox, action, children }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      <span className="empty-icon">
        <Icon />
      </span>
      <strong>{title}</strong>
      {children && <p className="muted">{children}</p>}
      {action && <div className="row">{action}</div>}
    </div>
  )
}

export function Failure({ error, retry }: { error: Error; retry(): void }): ReactNode {
  const action = (
    <Button icon={RotateCw} onClick={retry}>
      Try again
    </Button>
  )
  return (
    <div role="alert">
      <Empty icon={CircleAlert} title="This could not be loaded" action={action}>
        {error.message}
      </Empty>
    </div>
  )
}

export function Loading({ height = 240 }: { height?: number | undefined }): ReactNode {
  return <div className="skeleton" role="status" aria-label="Loading" aria-busy style={{ height }} />
}

interface BoundaryProps<Data> {
  query: UseQueryResult<Data>
  /** Of the placeholder, so that the page does not jump. */
  height?: number
  /** What to show instead when there is nothing: `(data) => data.rows.length === 0 && <Empty … />`. */
  empty?(data: Data): ReactNode
  children(data: Data): ReactNode
}

/** Loading, failed, empty, or the answer. An answer to the previous question is dimmed until the new one comes. */
export function QueryBoundary<Data>({ query, height, empty, children }: BoundaryProps<Data>): ReactNode {
  if (query.isError) return <Failure error={query.error} retry={() => query.refetch()} />
  if (query.isPending) return <Loading height={height} />
  return (
    <div className="stack answer" aria-busy={query.isPlaceholderData}>
      {empty?.(query.data) || children(query.data)}
    </div>
  )
}
