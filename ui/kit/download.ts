function saveFile(name: string, content: Blob): void {
  const link = Object.assign(document.createElement('a'), { href: URL.createObjectURL(content), download: name })
  link.click()
  URL.revokeObjectURL(link.href)
}

export async function saveCsv(name: string, records: readonly object[], columns: readonly string[]): Promise<void> {
  const { toCsv } = await import('../../text/csv.ts')
  saveFile(`${name}.csv`, new Blob([toCsv(records, columns, true)], { type: 'text/csv' }))
}

/** Saves what a route answered, under the name that the route gave it. */
export async function saveResponse(response: Pick<Response, 'headers' | 'blob'>): Promise<void> {
  const [, name = 'spanledger'] = /filename="?([^";]+)/.exec(response.headers.get('Content-Disposition') ?? '') ?? []
  saveFile(name, await response.blob())
}
