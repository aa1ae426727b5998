import './layout.css'
import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react'
import { type ReactNode, useId } from 'react'

export type Tone = 'neutral' | 'info' | 'good' | 'warning' | 'bad'

/** The page's heading and the tab's title. Its children are the controls on the right. */
export function PageHeader(props: { title: string; description?: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <header className="page-header">
      <title>{`${props.title} · spanledger`}</title>
      <div>
        <h1>{props.title}</h1>
        {props.description && <p className="muted">{props.description}</p>}
      </div>
      <div className="row">{props.children}</div>
    </header>
  )
}

interface CardProps {
  title?: string
  description?: ReactNode
  actions?: ReactNode
  /** No padding around the body, as a table wants. */
  flush?: boolean
  children: ReactNode
}

/** With a title it is a region of that name. */
export function Card({ title, description, actions, flush, children }: CardProps): ReactNode {
  const id = useId()
  return (
    <section className="card" aria-labelledby={title && id}>
      {title && (
        <header className="card-header">
          <div>
            <h2 id={id}>{title}</h2>
            {description && <p className="muted">{description}</p>}
          </div>
          {actions && <div className="row">{actions}</div>}
        </header>
      )}
      <div className={flush ? 'card-body flush' : 'card-body'}>{children}</div>
    </section>
  )
}

/** A strip of `Stat`s. */
export function Stats({ children }: { children: ReactNode }): ReactNode {
  return <div className="card stats">{children}</div>
}

/** A headline figure. It is a figure named by its label. */
export function Stat({ label, hint, children }: { label: string; hint?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <figure className="stat" aria-label={label}>
      <div className="stat-label">{label}</div>
      <div className="stat-value">{children}</div>
      {hint && <div className="stat-hint">{hint}</div>}
    </figure>
  )
}

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge tone-${tone}`}>{children}</span>
}

const ICONS = { neutral: Info, info: Info, good: CircleCheck, warning: TriangleAlert, bad: CircleAlert }

export function Notice(props: { tone?: Tone; action?: ReactNode; children: ReactNode }): ReactNode {
  const { tone = 'info', action, children } = props
  const Icon = ICONS[tone]
  return (
    <div className={`notice tone-${tone}`} role={tone === 'bad' ? 'alert' : 'note'}>
      <Icon />
      <div className="notice-text">{children}</div>
      {action}
    </div>
  )
}
