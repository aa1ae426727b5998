import { BlockList, isIP } from 'node:net'
import type { HonoRequest } from 'hono'
import { UserError } from '../../config/errors.ts'

const LOOPBACK = new BlockList()
LOOPBACK.addSubnet('127.0.0.0', 8)
LOOPBACK.addAddress('::1', 'ipv6')

/** Names that no stranger's DNS can answer for. Docker Desktop leads the last one to the host's loopback. */
const OWN_NAME = /^(127(\.\d+){3}|0\.0\.0\.0|\[::1\]|([\w-]+\.)*localhost\.?|host\.docker\.internal)(:\d+)?$/i

export function isLoopback(address: string): boolean {
  return LOOPBACK.check(address, isIP(address) === 6 ? 'ipv6' : 'ipv4')
}

/** Without keys: refuses a page whose name was pointed at this machine (DNS rebinding), and a proxy's clients. */
export function refuseOtherHosts(request: HonoRequest): void {
  const proxied = request.header('forwarded') ?? request.header('x-forwarded-for')
  if (proxied === undefined && OWN_NAME.test(request.header('host') ?? '')) return
  throw new UserError(
    'Without keys, spanledger answers only at localhost. To reach it by another name or through a proxy, ' +
      'make a key with spanledger keys create.',
    'forbidden',
  )
}

/** A page from another origin may link to a public address, and nothing more. */
export function refuseOtherOrigins(request: HonoRequest, isPublic: boolean): void {
  const [site, origin] = [request.header('sec-fetch-site'), request.header('origin')]
  if (site === 'same-origin') return
  const allowed =
    origin === undefined
      ? site === undefined || site === 'none' || (isPublic && request.method === 'GET')
      : // Browsers send Sec-Fetch-Site only to https and localhost.
        site === undefined && URL.parse(origin)?.host === (request.header('x-forwarded-host') ?? request.header('host'))
  if (!allowed) throw new UserError('A page from another origin may not use spanledger.', 'forbidden')
}
