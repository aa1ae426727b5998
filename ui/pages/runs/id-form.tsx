import type { FormEvent, ReactNode } from 'react'

interface IdFormProps {
  label: string
  value?: string | undefined
  onSubmit(id: string): void
}

/** A box for an id, which Enter sends. */
export function IdForm({ label, value, onSubmit }: IdFormProps): ReactNode {
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault()
    onSubmit(String(new FormData(event.currentTarget).get('id')).trim())
  }
  return (
    <form className="id-form" onSubmit={submit}>
      <input
        key={value}
        className="input"
        name="id"
        aria-label={label}
        placeholder={label}
        defaultValue={value}
        enterKeyHint="go"
      />
    </form>
  )
}
