import { csv } from './csv.ts'
import { focus } from './focus.ts'
import type { Format } from './format.ts'
import { html } from './html.ts'
import { json } from './json.ts'
import { xlsx } from './xlsx.ts'

export const FORMATS = { csv, xlsx, focus, json, html } satisfies Record<string, Format>

export type FormatName = keyof typeof FORMATS
