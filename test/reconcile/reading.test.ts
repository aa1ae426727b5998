import { Readable } from 'node:stream'
import { gzipSync } from 'node:zlib'
import ExcelJS from 'exceljs'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { LineReader } from '../../billing/reconcile/reading/line-reader.ts'
import { openTable } from '../../billing/reconcile/reading/open-table.ts'
import { formatUsd } from '../../pricing/money.ts'
import { sample } from './support.ts'

async function linesOf(content: string | Buffer, options = {}) {
  const lines = []
  const table = await openTable(Readable.from([Buffer.from(content)]))
  for await (const line of new LineReader(table, options).lines()) lines.push(line)
  return lines
}

const totalOf = async (content: string | Buffer, options = {}) =>
  formatUsd((await linesOf(content, options)).reduce((sum, { amount }) => sum + (amount ?? 0n), 0n))
const daysOf = async (content: string, options = {}) =>
  (await linesOf(content, options)).map(({ at }) => new Date(at).toISOString().slice(0, 10)).sort()
const withAmounts = (...amounts: string[]) =>
  ['date;model;amount', ...amounts.map((amount) => `2026-09-01;gpt-4o;${amount}`)].join('\n')
const withDates = (...dates: string[]) => ['date;model;amount', ...dates.map((date) => `${date};gpt-4o;1`)].join('\n')

describe('the samples', () => {
  test.each([
    ['openai-costs.page1.json', '22.873475'],
    ['openai-costs.page2.json', '21.205065'],
    ['openai-costs-download.json', '44.07854'],
    ['openai-dashboard-cost.csv', '44.07854'],
    ['anthropic-cost-report.json', '118.57935'],
    ['anthropic-analytics-cost.json', '118.57935'],
    ['anthropic-console-cost.csv', '56.02'],
    ['aws-cur2-bedrock-subset.csv', '38.35312'],
    ['openrouter-activity.csv', '0.0035'],
    ['openrouter-activity-daily.csv', '0.0035'],
  ])('%s comes to %s, with or without gzip', async (name, total) => {
    expect(await totalOf(sample(name))).toBe(total)
    expect(await totalOf(gzipSync(sample(name)))).toBe(total)
  })

  test.each([
    ['openai-dashboard-usage.csv', '/v1/organization/costs'],
    ['openai-usage-completions.json', '/v1/organization/costs'],
    ['anthropic-usage-report.json', 'cost_report'],
    ['anthropic-console-tokens.csv', 'Cost page'],
  ])('%s has no money, and points to %s', async (name, instead) => {
    await expect(linesOf(sample(name))).rejects.toThrow(new RegExp(`tokens but no money.*${instead}`))
  })
})

describe('tables as people save them', () => {
  const clean = 'date,model,amount\n2026-09-01,gpt-4o,10.50\n2026-09-02,gpt-4o,2.25\n'

  test.each([
    ['a title', `"Costs; September, 2026"\n\n${clean}`],
    ['a separator line and tabs', `sep=\t\n${clean.replaceAll(',', '\t')}`],
    ['UTF-16', Buffer.from(`\ufeff${clean.replaceAll(',', '\t')}`, 'utf16le')],
    ['a BOM and other headings', `\ufeff${clean.replace('date,model,amount', 'Usage Date , MODEL,Cost (USD)')}`],
    ['totals and notes', `${clean},,\n2026-09-02 Total,,2.25\nGrand Total,,12.75\nExported on 3 October 2026\n`],
    ['a total without a label', `${clean},,12.75\n`],
    ['the header again', clean.replace('\n2026-09-02', '\ndate,model,amount\n2026-09-02')],
  ])('%s', async (_, content) => expect(await totalOf(content)).toBe('12.75'))

  test('a workbook, whose numbers and dates are typed', async () => {
    const day = new Date('2026-09-01')
    const workbook = new ExcelJS.Workbook()
    workbook.addWorksheet().addRows([['Costs'], ['date', 'model', 'amount'], [day, 'gpt-4o', 1.234]])
    expect(await linesOf(await workbook.xlsx.writeBuffer())).toMatchObject([
      { at: Date.UTC(2026, 8, 1), amount: 1_234_000_000_000n },
    ])
  })

  test.each([
    ['', 'is empty'],
    ['a,b\n1,2', 'No header'],
    ['{"data": [', 'cut off or damaged'],
    [gzipSync(clean).subarray(0, 50), 'gzip data is cut off'],
    [`${clean}2026-09-03,"gpt-4o,1`, 'cut off or damaged'],
    [`${clean}2026-09-03,gpt-4o`, 'Line 4 has no amount'],
    [`${clean}2026-09-03,gpt-4o,1,50`, 'Line 4 has more values'],
    [`${clean},gpt-4o,3`, 'Line 4 has an amount but no date'],
    [`${clean}2026-09-31,gpt-4o,3`, 'Line 4: "2026-09-31" is not a day'],
    [`${clean}2026-09,gpt-4o,3`, 'Line 4: "2026-09" is not a day'],
    [`${clean}2026-09-03,gpt-4o,#REF!`, 'Line 4: "#REF!" is not an amount'],
    [`${clean}2026-09-03,gpt-4o,1e400`, 'is not an amount'],
    [`{"data":[]${' '.repeat(33 * 2 ** 20)}}`, 'limit of 32 MiB'],
  ])('a bad file is refused with its cause (%#)', async (content, cause) => {
    await expect(linesOf(content)).rejects.toThrow(cause)
  })
})

describe('amounts', () => {
  test.each([
    ['$1,234.50', '1234.5'],
    ['1.234,50 USD', '1234.5'],
    ['1\u202f234,5', '1234.5'],
    ["1'234.5", '1234.5'],
    ['0,125', '0.125'],
    ['($3.10)', '-3.1'],
    ['$ (3.10)', '-3.1'],
    ['3.10-', '-3.1'],
    ['−$3.10', '-3.1'],
    ['$ -', '0'],
    ['1,5E-04', '0.00015'],
    ['0E-6176', '0'],
  ])('%s is %s', async (written, amount) => expect(await totalOf(withAmounts(written))).toBe(amount))

  test('1.234 needs an option, unless the file settles it', async () => {
    await expect(totalOf(withAmounts('1.234'))).rejects.toThrow(
      'Line 2: "1.234" can mean 1.234 (--decimal point) or 1234 (--decimal comma)',
    )
    expect(await totalOf(withAmounts('1.234'), { decimal: 'comma' })).toBe('1234')
    expect(await totalOf(withAmounts('1.234', '0,5'))).toBe('1234.5')
    expect(await totalOf(withAmounts('1.234', '0.5'))).toBe('1.734')
    expect(await totalOf(withAmounts('1.234').replaceAll(';', ','))).toBe('1.234')
    await expect(totalOf('date,model,amount\n2026-09-01,gpt-4o,"1,234"')).rejects.toThrow('--decimal')
    await expect(totalOf(withAmounts('0.5', '0,5'))).rejects.toThrow('Line 3: "0,5" is written another way than Line 2')
  })

  test('any spelling of any amounts gives their exact sum, or asks', async () => {
    const locales = fc.constantFrom('en-US', 'de-DE', 'fr-FR', 'de-CH')
    const thousandths = fc.array(fc.integer({ min: -9_999_999, max: 9_999_999 }), { minLength: 1, maxLength: 4 })
    const property = fc.asyncProperty(locales, thousandths, async (locale, amounts) => {
      const content = withAmounts(...amounts.map((amount) => (amount / 1000).toLocaleString(locale)))
      const total = await totalOf(content).catch((error) => {
        expect(error.message).toContain('can mean')
        return totalOf(content, { decimal: /en|CH/.test(locale) ? 'point' : 'comma' })
      })
      expect(total).toBe(formatUsd(BigInt(amounts.reduce((sum, amount) => sum + amount)) * 10n ** 9n))
    })
    await fc.assert(property, { seed: 1, numRuns: 150 })
  })

  test.each([
    [withAmounts('12,50 €'), 'EUR'],
    [withAmounts('CA$12.50'), 'CA$'],
    [withAmounts('12.50').replace('amount', 'amount_gbp'), 'GBP'],
    [`All amounts in CHF\n${withAmounts('12.50')}`, 'CHF'],
    ['date;model;amount\n;;JPY\n2026-09-01;gpt-4o;12', 'JPY'],
    [sample('aws-cur2-bedrock-subset.csv').replaceAll('USD', 'CNY'), 'CNY'],
  ])('another currency is refused by name (%#)', async (content, name) => {
    await expect(linesOf(content)).rejects.toThrow(`the bill is in ${name}`)
  })
})

describe('dates', () => {
  test.each([
    '2026/9/2',
    '20260902',
    '02.09.2026',
    '2-Sep-26',
    'Wednesday, September 2nd, 2026',
    '2026年9月2日',
    '46267',
    '46267,75',
    '1788307200',
    '2026-09-01T20:00:00-07:00',
    '2026-09-02 23:59:59.999 UTC',
    'Sep 2, 2026 12:30 AM',
  ])('%s is 2 September in UTC', async (date) => expect(await daysOf(withDates(date))).toEqual(['2026-09-02']))

  test('01/02/2026 needs an option, unless the file settles it', async () => {
    await expect(daysOf(withDates('01/02/2026'))).rejects.toThrow(
      'Line 2: "01/02/2026" can mean 2026-02-01 (--dates day-first) or 2026-01-02 (--dates month-first)',
    )
    expect(await daysOf(withDates('01/02/2026'), { dates: 'month-first' })).toEqual(['2026-01-02'])
    expect(await daysOf(withDates('01/02/2026', '13/02/2026'))).toEqual(['2026-02-01', '2026-02-13'])
    const american = sample('openrouter-activity.csv').replace(/2026-09-0(\d)/g, '9/$1/2026')
    expect(await daysOf(american)).toEqual(['2026-09-01', '2026-09-01', '2026-09-02'])
  })
})

describe('a cost and usage report', () => {
  const header =
    'lineItem/UsageStartDate,lineItem/UsageEndDate,lineItem/LineItemType,lineItem/ProductCode,lineItem/UsageType,' +
    'lineItem/UnblendedCost,lineItem/NetUnblendedCost,product'
  const day = '2026-09-01T00:00Z,2026-09-02T00:00Z'
  const month = '2026-09-01T00:00Z,2026-10-01T00:00Z'

  test('gives its Bedrock rows only, net of discounts, with tax as a fee', async () => {
    const product = '"{""product_name"":""Claude Haiku 4.5 (Amazon Bedrock Edition)""}"'
    const lines = await linesOf(
      [
        header,
        `${day},Usage,AmazonEC2,USE1-BoxUsage:m5.large,99,99,`,
        `${day},Usage,hash,USE1-MP:USE1_cache_write_tokens_1h_global_standard-Units,10,9,${product}`,
        `${day},Usage,AmazonBedrock,EU-Llama3-1-70B-output-tokens-batch,2,,`,
        `${month},Tax,AmazonBedrock,,1,1,`,
      ].join('\n'),
    )
    expect(lines.map(({ model, kind, amount }) => [model, kind, formatUsd(amount ?? 0n)])).toEqual([
      ['Claude Haiku 4.5', 'cache_write', '9'],
      ['Llama3-1-70B', 'output', '2'],
      ['', 'fee', '1'],
    ])
  })

  test('by month cannot be compared by day', async () => {
    const monthly = `${header}\n${month},Usage,AmazonBedrock,USE1-NovaPro-input-tokens,2,2,`
    await expect(linesOf(monthly)).rejects.toThrow('Line 2 covers more than a day')
  })
})
