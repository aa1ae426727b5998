import { useMutation } from '@tanstack/react-query'
import { type InferRequestType, parseResponse } from 'hono/client'
import { LoaderCircle, RotateCw, Upload } from 'lucide-react'
import { type DragEvent, type ReactNode, useRef, useState } from 'react'
import { api } from '../../kit/api.ts'
import { Button, Field, Select } from '../../kit/controls.tsx'
import { Card, Notice, type Tone } from '../../kit/layout.tsx'
import { refreshBills } from './bills.ts'

type Options = Omit<InferRequestType<typeof api.reconciliations.$post>['query'], 'name'>

interface Outcome {
  file: File
  tone: Tone
  text: string
}

const DATES = [
  { value: '', label: 'From the file' },
  { value: 'day-first', label: 'Day first: 31/01' },
  { value: 'month-first', label: 'Month first: 01/31' },
] as const

const DECIMALS = [
  { value: '', label: 'From the file' },
  { value: 'point', label: 'Point: 1,234.5' },
  { value: 'comma', label: 'Comma: 1.234,5' },
] as const

async function load(file: File, options: Options): Promise<Outcome> {
  try {
    const query = { ...options, name: file.name }
    const { already_loaded } = await parseResponse(api.reconciliations.$post({ query }, { init: { body: file } }))
    return already_loaded ? { file, tone: 'neutral', text: 'Already loaded.' } : { file, tone: 'good', text: 'Loaded.' }
  } catch (error) {
    return { file, tone: 'bad', text: (error as Error).message }
  }
}

/** Takes bills by drop or by picker. One that fails can be sent again once an option is set. */
export function BillDrop(): ReactNode {
  const picker = useRef<HTMLInputElement>(null)
  const [isOver, setOver] = useState(false)
  const [options, setOptions] = useState<Options>({})
  const upload = useMutation({
    // One at a time, as the later of two bills for the same usage counts.
    async mutationFn(files: File[]): Promise<Outcome[]> {
      const outcomes: Outcome[] = []
      for (const file of files) outcomes.push(await load(file, options))
      await refreshBills()
      return outcomes
    },
  })
  const outcomes = upload.data ?? []
  const failed = outcomes.filter(({ tone }) => tone === 'bad').map(({ file }) => file)
  const set = (name: keyof Options) => (value: string) => setOptions({ ...options, [name]: value || undefined })
  const hover = (over: boolean) => (event: DragEvent) => {
    event.preventDefault()
    setOver(over)
  }

  return (
    <Card>
      <div className="stack">
        <section
          aria-label="Add bills"
          aria-busy={upload.isPending}
          className="bill-drop"
          data-over={isOver}
          onDragOver={hover(true)}
          onDragLeave={hover(false)}
          onDrop={(event) => {
            hover(false)(event)
            upload.mutate([...event.dataTransfer.files])
          }}
        >
          <div>
            <strong>Drop bills here</strong>
            <p className="muted">
              Cost exports of OpenAI, Anthropic, AWS Bedrock and OpenRouter, or any CSV with date, model and amount.
            </p>
          </div>
          <Button
            variant="primary"
            icon={upload.isPending ? LoaderCircle : Upload}
            onClick={() => picker.current?.click()}
          >
            Choose files
          </Button>
          <input
            ref={picker}
            type="file"
            multiple
            hidden
            onChange={({ target }) => {
              upload.mutate([...(target.files ?? [])])
              target.value = ''
            }}
          />
        </section>
        {outcomes.map(({ file, tone, text }) => (
          <Notice key={`${file.name} ${file.lastModified}`} tone={tone}>
            <span className="bill-outcome">
              <strong>
                <bdi>{file.name}</bdi>
              </strong>{' '}
              {text}
            </span>
          </Notice>
        ))}
        <details className="bill-options" open={failed.length > 0 || Object.values(options).some(Boolean)}>
          <summary>Options, for what a file does not say</summary>
          <div className="row">
            <Field label="Provider" placeholder="azure" onChange={({ target }) => set('provider')(target.value)} />
            <Field label="Account" placeholder="A label" onChange={({ target }) => set('account')(target.value)} />
            <Select label="Dates" value={options.dates ?? ''} options={DATES} onChange={set('dates')} />
            <Select label="Decimal" value={options.decimal ?? ''} options={DECIMALS} onChange={set('decimal')} />
            {failed.length > 0 && (
              <Button icon={RotateCw} onClick={() => upload.mutate(failed)}>
                Load again
              </Button>
            )}
          </div>
        </details>
      </div>
    </Card>
  )
}
