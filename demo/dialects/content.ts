import { Random } from '../random.ts'

const WORDS = `the a of to and is was for with on order refund customer invoice policy please check delivery days late
  item damaged account payment contract clause term notice within receipt total amount return label warehouse carrier
  confirm request reason approved pending address week price credit balance supplier renewal`.split(/\s+/)
const random = new Random(1)
const PROSE = Array.from({ length: 12_000 }, () => random.pick(WORDS)).join(' ')

/** Filler that depends only on a hex id, so that a prompt sent twice is the same text. */
export function text(id: string, length: number): string {
  const start = Number.parseInt(id.slice(0, 6), 16) % (PROSE.length - length)
  return `${id} ${PROSE.slice(start, start + length)}`
}

// Far shorter than the token counts imply, as under an exporter's limit on the length of attributes.
const PROMPT_LENGTH = 490
export const ANSWER_LENGTH = 120

/** A prompt in the chat format of the providers' APIs. */
export function chatMessages(id: string): string {
  return `[{"role":"user","content":[{"type":"text","text":"${text(id, PROMPT_LENGTH)}"}]}]`
}

/** A prompt or an answer in the format of the GenAI conventions. */
export function genAiMessages(role: 'user' | 'assistant', id: string): string {
  const content = text(id, role === 'user' ? PROMPT_LENGTH : ANSWER_LENGTH)
  return `[{"role":"${role}","parts":[{"type":"text","content":"${content}"}]}]`
}
