import { headline, type Message } from './message.ts'

export function jsonBody(message: Message): object {
  return { summary: headline(message), ...message }
}
