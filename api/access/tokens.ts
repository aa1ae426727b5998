import { createHash, randomBytes } from 'node:crypto'

// A key is 192 random bits, so a quick hash is enough.
const sha256 = (text: string): string => createHash('sha256').update(text).digest('hex')

export function newKey(): { id: string; key: string } {
  const id = randomBytes(4).toString('hex')
  return { id, key: `slk_${id}_${randomBytes(24).toString('hex')}` }
}

/** What a browser holds in place of the key. */
export function tokenOf(key: string): string {
  return sha256(key)
}

/** What the warehouse holds, from which neither the token nor the key can be had. */
export function hashOf(token: string): string {
  return sha256(token)
}

/** From `Bearer key`, or from `Basic` with the key as the password, where Langfuse's SDKs put their secret key. */
export function tokenIn(authorization: string | undefined): string | undefined {
  const [, scheme, value] = /^(bearer|basic)\s+(\S+)\s*$/i.exec(authorization ?? '') ?? []
  if (!scheme || !value) return undefined
  if (scheme.toLowerCase() === 'bearer') return tokenOf(value)
  const pair = Buffer.from(value, 'base64').toString()
  return tokenOf(pair.slice(pair.indexOf(':') + 1))
}
