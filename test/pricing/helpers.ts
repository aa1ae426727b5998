import { parseSettings } from '../../config/parse.ts'
import { bundledCatalogue } from '../../pricing/catalogue.ts'
import { formatUsd } from '../../pricing/money.ts'
import { createPriceBook } from '../../pricing/price-book.ts'

export const catalogue = await bundledCatalogue()

export const bookWith = (yaml = '') => createPriceBook(catalogue, parseSettings(yaml, 'spanledger.yaml'))
export const listBook = bookWith()

export const spelled = (requestModel, provider = '', rest = {}) => ({
  requestModel,
  responseModel: '',
  provider,
  host: '',
  ...rest,
})

export function chargeOf(book, spelling, { at = '2026-09-15T12:00:00Z', tier = '', calls = 1, ...counts }) {
  const usage = { input: 0, cache_read: 0, cache_write: 0, output: 0, parts: null, ...counts }
  return book.model(spelling).charge({ usage, at: new Date(at).getTime(), tier, calls })
}

export const totalOf = (charge) =>
  charge && formatUsd(charge.input + charge.cache_read + charge.cache_write + charge.output + charge.other)

export const costOf = (book, spelling, call) => totalOf(chargeOf(book, spelling, call))
