import readWorkbook from 'read-excel-file/node'

interface Operation {
  method: string
  path: string
  access: string
  parameters: { name: string; in: string; required?: boolean; schema: { enum?: string[] } }[]
}

/** Values to try for a parameter, by its name. The first is used while the others are varied. */
export type Samples = Record<string, string[]>

export async function operationsOf(app): Promise<Operation[]> {
  const { paths } = await (await app.request('/api/v1/openapi.json')).json()
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { 'x-access': access, parameters = [] }]) => ({
      method: method.toUpperCase(),
      path,
      access,
      parameters,
    })),
  )
}

/** One address with what is required, and one more for each other value of each parameter. */
export function addressesOf({ path, parameters }: Operation, samples: Samples): string[] {
  const valuesOf = ({ name, schema }: Operation['parameters'][number]) => schema.enum ?? samples[name] ?? []
  const address = (chosen: Record<string, string>) => {
    const query = parameters.filter((each) => each.in === 'query' && each.name in chosen)
    const search = new URLSearchParams(query.map(({ name }) => [name, chosen[name]]))
    return `${path.replace(/{(\w+)}/g, (_, name) => encodeURIComponent(chosen[name]))}?${search}`
  }
  const needed = parameters.filter(({ name, required }) => required || name === 'period')
  const base = Object.fromEntries(needed.map((each) => [each.name, valuesOf(each)[0] ?? 'x']))
  const varied = parameters.flatMap((each) => valuesOf(each).map((value) => ({ ...base, [each.name]: value })))
  return [...new Set([base, ...varied].map(address))]
}

/** All that a response gives away, the inside of a spreadsheet included. */
export async function contentOf(response: Response): Promise<string> {
  const bytes = Buffer.from(await response.arrayBuffer())
  const isZip = bytes.subarray(0, 2).toString() === 'PK'
  const body = isZip ? JSON.stringify(await readWorkbook(bytes)) : bytes
  return `${response.status} ${response.headers.get('content-disposition') ?? ''}\n${body}`
}
