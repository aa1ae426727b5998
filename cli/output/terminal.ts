import colors from 'picocolors'

/** Control characters and direction overrides in users' text, shown as escapes so that a terminal does not obey them. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (character) => {
    return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  })
}

/** A line for the person at the terminal. It goes to stderr, so that results can be piped. */
export function note(text: string): void {
  process.stderr.write(`${text.split('\n').map(printable).join('\n')}\n`)
}

export function heading(text: string): string {
  return colors.bold(printable(text))
}

export function aside(text: string): string {
  return colors.dim(printable(text))
}

export function warning(text: string): string {
  return colors.yellow(printable(text))
}
