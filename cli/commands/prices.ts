import type { Command } from 'commander'
import { parseResponse } from 'hono/client'
import colors from 'picocolors'
import { UserError } from '../../config/errors.ts'
import { readCatalogue, UPSTREAM_URL } from '../../pricing/catalogue-source.ts'
import type { PriceUnit } from '../../pricing/types.ts'
import { TOKEN_CLASSES } from '../../pricing/usage.ts'
import type { CatalogueFacts, PriceInUse, PriceList, PriceLookup, RateCardFacts } from '../../queries/prices.ts'
import { displayUsd } from '../../text/money.ts'
import { displayCount, displayPeriod } from '../../text/words.ts'
import type { Client } from '../client.ts'
import { awaitReplay, withApi } from '../connect.ts'
import { asQuestion, command, type FormatOptions, type QuestionOptions } from '../options.ts'
import { catalogueName } from '../output/catalogue-note.ts'
import { unpricedNote } from '../output/cost-notes.ts'
import { type Printable, print } from '../output/print.ts'
import { type TableColumn, table } from '../output/table.ts'
import { aside, heading, printable, warning } from '../output/terminal.ts'

interface Options extends QuestionOptions {
  provider?: string
  tier?: string
  at?: string
}

const CARD_COLUMNS = ['source', 'tier', 'context_above', 'valid_from']
const WITHOUT_CARD = {
  priced: '',
  reported: 'cost reported by spans',
  unknown_model: 'unpriced: no rates',
  no_usage: 'unpriced: no token counts',
}

const updateCommand = command(
  'update [URL|FILE]',
  'take a newer catalogue of list prices, and price history again',
  'prices update',
  'prices update data.json',
).action(async (location: string | undefined, _: unknown, self: Command) => {
  const { bytes, source } = await readCatalogue(location ?? UPSTREAM_URL)
  await replaceCatalogue(self, (api) =>
    parseResponse(api.prices.catalogue.$put({ query: { source } }, { init: { body: bytes } })),
  )
})

const resetCommand = command('reset', 'go back to the catalogue that comes with spanledger', 'prices reset').action(
  (_: unknown, self: Command) => replaceCatalogue(self, (api) => parseResponse(api.prices.catalogue.$delete())),
)

export const pricesCommand = asQuestion(
  command(
    'prices [MODEL]',
    'the rates in use, or the rates that one model gets and why',
    'prices',
    'prices gpt-4o --provider azure --tier batch --at 2026-09-01',
    'prices update',
  )
    .option('--provider <name>', 'with MODEL: the provider, as a span would name it')
    .option('--tier <name>', 'with MODEL: batch, flex, priority or another (default: standard)')
    .option('--at <date>', 'with MODEL: the time of the call (default: now)'),
  'all',
)
  .addCommand(updateCommand)
  .addCommand(resetCommand)
  .action((model: string | undefined, { format, provider, tier, at, ...query }: Options, self: Command) => {
    if (model === undefined && (provider ?? tier ?? at) !== undefined) {
      throw new UserError('--provider, --tier and --at go with a model: spanledger prices gpt-4o --tier batch.')
    }
    if (model !== undefined && Object.keys(query).length > 0) {
      throw new UserError("A model's rates take no period or filter. Give the time of the call with --at.")
    }
    return withApi(self, async (api) => {
      if (model === undefined) print(format, listing(await parseResponse(api.prices.$get({ query }))))
      else print(format, lookup(await parseResponse(api.prices.lookup.$get({ query: { model, provider, tier, at } }))))
    })
  })

function replaceCatalogue(
  self: Command,
  replace: (api: Client) => Promise<{ catalogue: CatalogueFacts; previous: CatalogueFacts }>,
): Promise<void> {
  return withApi(self, async (api) => {
    const answer = await replace(api)
    await awaitReplay(api)
    const { catalogue, previous } = answer
    // A file is dated by its last checked rate, which can be some days before it was published.
    const isStepBack = catalogue.source !== 'bundled' && catalogue.age_days > previous.age_days + 7
    print(self.optsWithGlobals<FormatOptions>().format, {
      json: answer,
      csv: () => ({ columns: Object.keys(catalogue), records: [catalogue] }),
      table: () => [
        printable(`All calls are now priced with ${catalogueName(catalogue)}.`),
        isStepBack &&
          warning(`It is older than ${catalogueName(previous)}. spanledger prices reset goes back to the bundled one.`),
      ],
    })
  })
}

/** Exact, as a rate is not an amount to round. */
function displayRate(rate: string | undefined): string {
  return rate === undefined ? '' : `$${rate.includes('.') ? rate.replace(/\.\d$/, '$&0') : `${rate}.00`}`
}

function unitsOf(cards: RateCardFacts[]): PriceUnit[] {
  const units = cards.flatMap(({ rates }) => Object.keys(rates) as PriceUnit[])
  return [...new Set([...TOKEN_CLASSES.filter((unit) => units.includes(unit)), ...units])]
}

function terms({ name, status, price }: PriceInUse): string {
  if (price === null)
    return name === null && status === 'unknown_model' ? 'unpriced: no model name' : WITHOUT_CARD[status]
  const { source, tier, context_above, valid_from, rates } = price
  const parts = [
    source,
    tier !== 'standard' && tier,
    context_above > 0 && `over ${displayCount(context_above)} tokens`,
    valid_from && `from ${valid_from}`,
    rates.tool_call && `${displayRate(rates.tool_call)} per 1,000 calls`,
  ]
  return parts.filter(Boolean).join(', ')
}

function listing(list: PriceList): Printable {
  const { rows, timezone } = list
  const isUnpriced = ({ status }: PriceInUse): boolean => status === 'unknown_model' || status === 'no_usage'
  const columns: TableColumn<PriceInUse>[] = [
    { title: 'Model', cell: ({ kind, name }) => (kind === 'tool' ? `${name} (tool)` : (name ?? '(unnamed)')) },
    { title: 'Provider', cell: ({ provider }) => provider ?? '' },
    ...TOKEN_CLASSES.map((unit) => ({
      title: unit.replace('_', ' ').replace(/^./, (first) => first.toUpperCase()),
      cell: ({ price }: PriceInUse) => displayRate(price?.rates[unit]),
      figures: true,
    })),
    { title: 'Calls', cell: ({ calls }) => displayCount(calls), figures: true },
    { title: 'Cost', cell: (row) => (isUnpriced(row) ? '' : displayUsd(row.cost_usd)), figures: true },
    { title: 'Source', cell: terms, style: (text, row) => (isUnpriced(row) ? colors.yellow(text) : text) },
  ]
  return {
    json: list,
    csv: () => ({
      columns: [
        'kind',
        'name',
        'provider',
        'status',
        'calls',
        'cost_usd',
        ...CARD_COLUMNS,
        ...unitsOf(rows.flatMap(({ price }) => price ?? [])),
      ],
      records: rows.map((row) => ({ ...row, ...row.price, ...row.price?.rates })),
    }),
    table: () => [
      rows.length === 0
        ? 'No calls here. To look a model up, name it: spanledger prices gpt-4o.'
        : `${heading('Rates in use')}  ${aside(`per million tokens, ${displayPeriod(list, timezone)} (${timezone})`)}`,
      rows.length > 0 && table(columns, rows),
      aside(`List prices are those of ${catalogueName(list.catalogue)}.`),
      unpricedNote(list.unpriced_calls),
    ],
  }
}

function lookup(found: PriceLookup): Printable {
  const { model, provider, tier, at, prices, reasons } = found
  const units = unitsOf(prices)
  const columns: TableColumn<PriceUnit>[] = [
    { title: 'Unit', cell: (unit) => unit },
    { title: 'Per', cell: (unit) => (/search|request/.test(unit) ? 'thousand' : 'million') },
    ...prices.flatMap(({ context_above, source, rates, list_rates }) => [
      {
        title: context_above > 0 ? `Over ${displayCount(context_above)} tokens` : 'Rate',
        cell: (unit: PriceUnit) => displayRate(rates[unit]),
        figures: true,
      },
      ...(source === 'settings'
        ? [{ title: 'List', cell: (unit: PriceUnit) => displayRate(list_rates[unit]), figures: true }]
        : []),
    ]),
  ]
  return {
    json: found,
    csv: () => ({
      columns: ['model', 'provider', ...CARD_COLUMNS, ...units],
      records: prices.map((price) => ({ model, provider, ...price, ...price.rates })),
    }),
    table: () => [
      `${heading(provider ? `${model} at ${provider}` : model)}  ${aside(`${tier} tier, at ${at.slice(0, 16).replace('T', ' ')} UTC`)}`,
      prices.length === 0 ? warning('Unpriced.') : table(columns, units),
      reasons.map(printable).join('\n'),
      aside(`List prices are those of ${catalogueName(found.catalogue)}.`),
    ],
  }
}
