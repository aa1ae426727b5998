import { useMutation } from '@tanstack/react-query'
import { parseResponse } from 'hono/client'
import { LogOut } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { api } from '../kit/api.ts'
import { forgetColours } from '../kit/colours.ts'
import { Button, Field } from '../kit/controls.tsx'
import { Card, Notice, PageHeader } from '../kit/layout.tsx'
import { useSession } from '../kit/session.ts'
import { Brand } from './brand.tsx'

/** Reloads, so that nothing which one key was shown stays on screen for another. */
function startAfresh(): void {
  forgetColours()
  location.reload()
}

export function SignIn(): ReactNode {
  const [key, setKey] = useState('')
  const { mutate, error, isPending } = useMutation({
    async mutationFn(): Promise<void> {
      const { role } = await parseResponse(api.session.$post({ json: { key } }))
      if (role === 'ingest') throw new Error('That key can only send spans. Use a viewer or an admin key.')
    },
    onSuccess: startAfresh,
  })
  return (
    <main className="sign-in stack">
      <Brand />
      <Card>
        <form className="stack" action={() => mutate()}>
          <PageHeader title="Sign in" description="This warehouse asks for a key." />
          <Field
            label="Key"
            type="password"
            autoComplete="current-password"
            autoFocus
            required
            value={key}
            onChange={({ target }) => setKey(target.value)}
          />
          {error && <Notice tone="bad">{error.message}</Notice>}
          <Button type="submit" variant="primary" disabled={isPending}>
            Sign in
          </Button>
          <p className="muted">
            An admin can make you one with <code>spanledger keys</code>.
          </p>
        </form>
      </Card>
    </main>
  )
}

export function SignOut(): ReactNode {
  const { data } = useSession()
  const { mutate, error } = useMutation({ mutationFn: () => api.session.$delete(), onSuccess: startAfresh })
  if (!data?.sign_in_required) return null
  return (
    <>
      <Button variant="ghost" icon={LogOut} aria-label="Sign out" title="Sign out" onClick={() => mutate()} />
      {error && <Notice tone="bad">{error.message}</Notice>}
    </>
  )
}
