import type { Test } from './matcher.ts'

/** A user's pattern, in which `*` stands for any text. Letter case is ignored. */
export function compileGlob(glob: string): Test {
  const [first = '', ...rest] = glob.toLowerCase().split('*')
  const last = rest.pop()
  if (last === undefined) return (text) => text === first
  return (text) => {
    if (!text.startsWith(first)) return false
    let end = first.length
    for (const piece of rest) {
      const start = text.indexOf(piece, end)
      if (start < 0) return false
      end = start + piece.length
    }
    return text.slice(end).endsWith(last)
  }
}
