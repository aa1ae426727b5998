import { crc32 } from 'node:zlib'
import { type AttributeValue, LongText, type RawSpan } from '../formats/raw-span.ts'
import type { Facts } from './facts.ts'
import { attribute, textOf } from './values.ts'

type Content = AttributeValue

/** The prompt, or a tool's input. */
export function inputOf(facts: Facts, runsTool: boolean): Content {
  const prompt = facts.prompt ?? facts.promptPieces
  return runsTool ? (facts.toolInput ?? prompt) : prompt
}

/** The completion, or a tool's result. */
export function outputOf(facts: Facts, runsTool: boolean): Content {
  const completion = facts.completion ?? facts.completionPieces
  return runsTool ? (facts.toolResult ?? completion) : completion
}

/** Text stays as it is, undecoded; a structured value becomes JSON. */
function flat(content: Content): string | LongText {
  if (content instanceof LongText) return content
  if (typeof content !== 'object' || content === null) return textOf(content)
  return JSON.stringify(content, (_key, value) => (value instanceof LongText ? value.toString() : value))
}

export function hashOf(content: Content, seed = 0): number {
  if (content === null) return seed
  if (Array.isArray(content)) return content.reduce<number>((hash, piece) => hashOf(piece, hash), seed)
  const text = flat(content)
  return crc32(typeof text === 'string' ? text : text.bytes(), seed)
}

export function sizeOf(content: Content): number {
  if (content === null) return 0
  if (Array.isArray(content)) return content.reduce<number>((size, piece) => size + sizeOf(piece), 0)
  const text = flat(content)
  return typeof text === 'string' ? Buffer.byteLength(text) : text.byteLength
}

export function contentText(content: Content): string {
  return Array.isArray(content) ? content.map(contentText).join(' ') : flat(content).toString()
}

const PROMPT_EVENT = /^gen_ai\.(\w+\.message|content\.prompt)$/

/** Some libraries put messages, the finish reason and the error's type in events. Attributes come first. */
export function readEvents(facts: Facts, raw: RawSpan): void {
  const prompt: Content[] = []
  for (const { name, attributes } of raw.events?.() ?? []) {
    const find = (key: string): Content => attribute(attributes, key) ?? null
    facts.finishReason ??= find('finish_reason')
    if (name === 'exception' && raw.failed) facts.errorType ||= textOf(find('exception.type'))
    else if (name === 'gen_ai.choice') facts.completion ??= find('message')
    else if (PROMPT_EVENT.test(name)) prompt.push(find('content') ?? find('gen_ai.prompt'))
    else {
      facts.prompt ??= find('gen_ai.input.messages')
      facts.completion ??= find('gen_ai.output.messages') ?? find('gen_ai.completion')
    }
  }
  if (prompt.length > 0) facts.promptPieces ??= prompt
}
