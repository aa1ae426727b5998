import { FileDecoder } from '../../ingest/formats/file.ts'
import { partsOf } from '../../ingest/formats/file-parts.ts'

export async function* readSpanFile(bytes: AsyncIterable<Uint8Array>) {
  const decoder = new FileDecoder()
  for await (const part of partsOf(bytes)) yield* decoder.decode(part)
}
