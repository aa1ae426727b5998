import { hrefOf } from '../../kit/url-state.ts'

export function runHref(id: string): string {
  return `/runs/${encodeURIComponent(id)}`
}

/** With one run, against its baseline. */
export function compareHref(a: string, b?: string): string {
  return hrefOf('/compare', { a, b })
}
