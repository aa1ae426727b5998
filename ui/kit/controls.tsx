import './controls.css'
import { useMutation } from '@tanstack/react-query'
import { ChevronDown, Download, LoaderCircle, type LucideIcon, Search } from 'lucide-react'
import { type ComponentProps, type ReactNode, useId } from 'react'
import { Link } from 'wouter'

interface Look {
  variant?: 'primary' | 'secondary' | 'ghost' | 'danger'
  /** A button with nothing but an icon needs an `aria-label`. */
  icon?: LucideIcon
}

export function Button({
  variant = 'secondary',
  icon: Icon,
  children,
  ...rest
}: Look & ComponentProps<'button'>): ReactNode {
  return (
    <button type="button" className={`button ${variant}${children ? '' : ' square'}`} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  )
}

/** A link to another page that looks like a button. */
export function LinkButton({
  variant = 'secondary',
  icon: Icon,
  href,
  children,
}: Look & { href: string; children: ReactNode }): ReactNode {
  return (
    <Link href={href} className={`button ${variant}`}>
      {Icon && <Icon />}
      {children}
    </Link>
  )
}

/** Runs `save` (see download.ts), spins meanwhile, and says why when it fails. */
export function DownloadButton({
  save,
  ...rest
}: Look & ComponentProps<'button'> & { save: () => Promise<void> }): ReactNode {
  const { mutate, isPending, error } = useMutation({ mutationFn: save })
  return (
    <>
      {error && (
        <span role="alert" className="control-error">
          {error.message}
        </span>
      )}
      <Button icon={isPending ? LoaderCircle : Download} onClick={() => isPending || mutate()} {...rest} />
    </>
  )
}

export interface Choice<Value extends string> {
  value: Value
  label: string
  /** In a segmented control, shown instead of the label. */
  icon?: LucideIcon
}

interface ChoiceProps<Value extends string> {
  label: string
  value: Value
  options: readonly Choice<Value>[]
  onChange(value: Value): void
}

/** Tabs, or any one of a few choices. They are radio buttons, so the arrow keys work. */
export function Segmented<Value extends string>({ label, value, options, onChange }: ChoiceProps<Value>): ReactNode {
  const name = useId()
  return (
    <div className="segmented" role="radiogroup" aria-label={label}>
      {options.map(({ icon: Icon, ...option }) => (
        <label key={option.value} title={Icon && option.label}>
          <input
            type="radio"
            name={name}
            aria-label={option.label}
            checked={option.value === value}
            onChange={() => onChange(option.value)}
          />
          {Icon ? <Icon /> : option.label}
        </label>
      ))}
    </div>
  )
}

export function Select<Value extends string>({ label, value, options, onChange }: ChoiceProps<Value>): ReactNode {
  return (
    <label className="select">
      <span className="muted">{label}</span>
      <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value as Value)}>
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.label}
          </option>
        ))}
      </select>
      <ChevronDown />
    </label>
  )
}

/** An input under its label. */
export function Field({ label, ...rest }: { label: string } & ComponentProps<'input'>): ReactNode {
  return (
    <label className="field">
      {label}
      <input className="input" {...rest} />
    </label>
  )
}

export function SearchBox({ label, value, onChange }: Omit<ChoiceProps<string>, 'options'>): ReactNode {
  return (
    <label className="search-box">
      <Search />
      <input
        className="input"
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </label>
  )
}
