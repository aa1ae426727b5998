import Big from 'big.js'
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml'
import { messageOf, UserError } from './errors.ts'
import { plainMessage, problemsOf } from './issues.ts'
import { type Settings, settingsSchema } from './settings.ts'

const MAX_CHARACTERS = 1_000_000
const MAX_PROBLEMS_SHOWN = 10

/** Reads the YAML settings file. Each problem is reported as `file:line: key: cause`. */
export function parseSettings(text: string, fileName: string): Settings {
  if (text.length > MAX_CHARACTERS) {
    throw new UserError(`${fileName} is over 1 MB, the limit for a settings file. Is it the right file?`, 'too_large')
  }
  const lineCounter = new LineCounter()
  const document = documentOf(text, lineCounter)
  const place = (offset: number): string => `${fileName}:${lineCounter.linePos(offset).line}`

  const [syntaxError] = document.errors
  if (syntaxError) throw new UserError(`${place(syntaxError.pos[0])}: not valid YAML: ${syntaxError.message}.`)
  checkNames(document, place)

  const result = settingsSchema.safeParse(valuesOf(document, fileName), { error: plainMessage, reportInput: true })
  if (result.success) return result.data
  const lines = result.error.issues
    .flatMap((issue) => problemsOf(issue))
    .slice(0, MAX_PROBLEMS_SHOWN)
    .map((problem) => ({ ...problem, offset: offsetOf(document, problem.path) }))
    .sort((a, b) => a.offset - b.offset)
    .map(({ offset, path, message }) => `${place(offset)}: ${keyName(path)}: ${message}`)
  throw new UserError(lines.join('\n'))
}

/** The values of a file that `parseSettings` accepts, without defaults. */
export function settingsAsTyped(text: string): unknown {
  return valuesOf(documentOf(text, new LineCounter()), 'the settings')
}

function documentOf(text: string, lineCounter: LineCounter): Document {
  // The parser takes neither a lone CR as a line's end nor a pasted no-break space as a space.
  const source = text.replace(/\r\n?/g, '\n').replaceAll('\u00a0', ' ')
  // The core schema leaves an unquoted date as text. The parser's own check for repeated keys is quadratic.
  return parseDocument(source, { lineCounter, schema: 'core', merge: true, prettyErrors: false, uniqueKeys: false })
}

/** Refuses a key given twice, and a pattern such as `*-mini` that YAML takes for a reference. */
function checkNames(document: Document, place: (offset: number) => string): void {
  const anchors = new Set<string | undefined>()
  visit(document, {
    Node(_, node) {
      anchors.add(node.anchor)
      if (!isMap(node)) return
      const seen = new Set<string>()
      for (const key of node.items.map((pair) => pair.key).filter(isScalar)) {
        const name = keyName([String(key)])
        if (seen.has(name)) throw new UserError(`${place(key.range?.[0] ?? 0)}: ${name} is given twice. Keep one.`)
        seen.add(name)
      }
    },
    Alias(_, { source, range }) {
      if (anchors.has(source)) return
      throw new UserError(`${place(range?.[0] ?? 0)}: put quotes around *${source}, as it starts with *.`)
    },
  })
}

function valuesOf(document: Document, fileName: string): unknown {
  try {
    visit(document, {
      // A section whose entries are all commented out counts as absent.
      Pair: (_, { value }, parents) =>
        parents.length === 2 && isScalar(value) && value.value === null ? visit.REMOVE : undefined,
      Scalar(_, scalar) {
        if (typeof scalar.value === 'number' && losesDigits(scalar.source ?? '', scalar.value)) {
          scalar.value = scalar.source
        }
      },
    })
    return document.toJS() ?? {}
  } catch (error) {
    throw new UserError(`${fileName}: not valid YAML: ${messageOf(error)}.`)
  }
}

function losesDigits(source: string, value: number): boolean {
  if (!/^[+-]?\.?\d[\d.]*(e[+-]?\d+)?$/i.test(source)) return false
  return !Number.isFinite(value) || !new Big(source.replace(/^\+/, '')).eq(value)
}

/** Where the deepest part of the path that exists begins. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  let node: unknown = document.contents
  let offset = 0
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === step) : undefined
    node = isSeq(node) ? node.items[Number(step)] : pair?.value
    const start = pair?.key ?? node
    if (isNode(start) && start.range) offset = start.range[0]
  }
  return offset
}

function keyName(path: PropertyKey[]): string {
  const name = path.map((step) => (typeof step === 'number' ? `[${step}]` : `.${String(step)}`)).join('')
  // JSON's escapes keep control characters in a key out of the terminal.
  return JSON.stringify(name.replace(/^\./, '')).slice(1, -1) || 'the file'
}
