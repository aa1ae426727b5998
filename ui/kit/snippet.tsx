import './snippet.css'
import { useMutation } from '@tanstack/react-query'
import { Check, Copy } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button } from './controls.tsx'

/** Code to paste elsewhere. Browsers offer the clipboard only on localhost and over HTTPS. */
export function Snippet({ title, text }: { title: string; text: string }): ReactNode {
  const { mutate, isSuccess } = useMutation({ mutationFn: () => navigator.clipboard.writeText(text) })
  return (
    <figure className="snippet">
      <figcaption>{title}</figcaption>
      <div>
        <pre>{text}</pre>
        {isSecureContext && (
          <Button
            variant="ghost"
            icon={isSuccess ? Check : Copy}
            aria-label={isSuccess ? 'Copied' : 'Copy'}
            onClick={() => mutate()}
          />
        )}
      </div>
    </figure>
  )
}
