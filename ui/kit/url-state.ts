import { useMemo } from 'react'
// The router's own useSearch decodes the query twice, which spoils a value with a % in it.
import { navigate, usePathname, useSearch } from 'wouter/use-browser-location'

/** New values for query parameters. `undefined` removes one. */
export type UrlChanges = Record<string, string | readonly string[] | undefined>

export interface UrlState {
  params: URLSearchParams
  /** This address with some changes, for a link. */
  hrefWith(changes: UrlChanges): string
  /** Goes there. `replace` adds no step for the back button, as suits typing. */
  update(changes: UrlChanges, options?: { replace?: boolean }): void
}

/** `hrefOf('/explore', { by: 'model', where: ['tenant=acme'] })` */
export function hrefOf(path: string, changes: UrlChanges, search = ''): string {
  const params = new URLSearchParams(search)
  for (const [name, values = []] of Object.entries(changes)) {
    params.delete(name)
    for (const value of [values].flat()) params.append(name, value)
  }
  return params.size > 0 ? `${path}?${params}` : path
}

export function useUrlState(): UrlState {
  const [path, search] = [usePathname(), useSearch()]
  return useMemo(
    () => ({
      params: new URLSearchParams(search),
      hrefWith: (changes) => hrefOf(path, changes, search),
      update: (changes, options) => navigate(hrefOf(location.pathname, changes, location.search), options),
    }),
    [path, search],
  )
}

/** `useState` in one query parameter. The fallback stays out of the URL, and stands in for a value not in `allowed`. */
export function useUrlParam<Value extends string = string>(
  name: string,
  fallback: NoInfer<Value>,
  allowed?: readonly Value[],
): [Value, (value: Value, options?: { replace?: boolean }) => void] {
  const { params, update } = useUrlState()
  const value = (params.get(name) ?? fallback) as Value
  return [
    allowed === undefined || allowed.includes(value) ? value : fallback,
    (next, options) => update({ [name]: next === fallback ? undefined : next }, options),
  ]
}
