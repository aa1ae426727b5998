import type { Fix } from './types.ts'

/** Users' text as a string of YAML or TypeScript, on one line and with nothing that a terminal or an editor obeys. */
export function quoted(text: string): string {
  return JSON.stringify(text).replace(
    /[\p{Cc}\p{Zl}\p{Zp}\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}

export function settingsFix(title: string, ...lines: string[]): Fix {
  return { title, language: 'yaml', text: lines.join('\n') }
}

export function codeFix(title: string, ...lines: string[]): Fix {
  return { title, language: 'typescript', text: lines.join('\n') }
}

/** The rates are left blank, which the settings refuse: any number here would be a guess that prices calls. */
export function ratesFix(title: string, scope: Record<string, string>, units: readonly string[]): Fix {
  const [first, ...rest] = Object.entries(scope).flatMap(([key, value]) => (value ? `${key}: ${quoted(value)}` : []))
  const per = (unit: string): string => (unit.endsWith('_search') ? 'thousand searches' : 'million tokens')
  return settingsFix(
    title,
    'prices:',
    `  - ${first}`,
    ...rest.map((line) => `    ${line}`),
    '    rates:',
    ...units.map((unit) => `      ${unit}: # US dollars per ${per(unit)}`),
  )
}

export const UPDATE_CATALOGUE: Fix = {
  title: 'Take a newer catalogue',
  language: 'shell',
  text: 'spanledger prices update',
}
