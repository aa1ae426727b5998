const KEY = /\b(slk_[0-9a-f]{8}_)[0-9a-f]+/g
const WEB_ADDRESS = /\bhttps?:\/\/[^\s"\\]+/gi
/** Where a ClickHouse error goes on to quote the statement or the rows. */
const QUOTATION = /(in scope |while processing|while executing '|failed at position|before: |Row \d+:).*/is

/** Keeps a key's id, and a URL's origin: the rest of a URL may be a password, or a webhook's secret path. */
export function redact(text: string): string {
  return text.replace(KEY, '$1…').replace(WEB_ADDRESS, (address) => {
    const origin = URL.parse(address)?.origin ?? ''
    return origin === address ? origin : `${origin}/…`
  })
}

/** An error's message, without secrets and without the SQL or the data that ClickHouse quotes. */
export function redactError(message: string): string {
  return redact(message.replace(QUOTATION, '…'))
}
