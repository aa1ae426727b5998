const SLOTS = Array.from({ length: 12 }, (_, slot) => slot)
const REMEMBERED_VALUES = 200

export const OTHER_COLOUR = 'var(--series-other)'

/** The five parts of a cost, in the order in which they are always shown. */
export const COST_PARTS = [
  { key: 'input_cost_usd', label: 'Input', colour: 'var(--series-0)' },
  { key: 'cache_read_cost_usd', label: 'Cache read', colour: 'var(--series-1)' },
  { key: 'cache_write_cost_usd', label: 'Cache write', colour: 'var(--series-2)' },
  { key: 'output_cost_usd', label: 'Output', colour: 'var(--series-3)' },
  { key: 'other_cost_usd', label: 'Fees', colour: 'var(--series-none)' },
] as const

const slotsByDimension = new Map<string, Map<string, number>>()

/** A value takes the least used colour when it is first shown, and this browser remembers it. */
function slotOf(dimension: string, value: string): number {
  const key = `colours.${dimension}`
  const slots =
    slotsByDimension.get(dimension) ?? new Map<string, number>(JSON.parse(localStorage.getItem(key) ?? '[]'))
  slotsByDimension.set(dimension, slots)
  const known = slots.get(value)
  if (known !== undefined) return known

  const uses = SLOTS.map(() => 0)
  for (const slot of slots.values()) uses[slot] = (uses[slot] ?? 0) + 1
  const slot = uses.indexOf(Math.min(...uses))
  slots.set(value, slot)
  if (slots.size <= REMEMBERED_VALUES) localStorage.setItem(key, JSON.stringify([...slots]))
  return slot
}

/** The remembered values are names of tenants, which the next person to sign in may not see. */
export function forgetColours(): void {
  for (const key of Object.keys(localStorage)) if (key.startsWith('colours.')) localStorage.removeItem(key)
}

/** The value's colour on every page. */
export function colourOf(dimension: string, value: string | null): string {
  return value === null ? 'var(--series-none)' : `var(--series-${slotOf(dimension, value)})`
}

/**
 * Colours for the values of one chart, the most important first. Each keeps its own, unless an earlier one has it:
 * that happens only once a dimension has shown more values than there are colours.
 */
export function coloursOf(dimension: string, values: readonly (string | null)[]): Map<string | null, string> {
  const own = values.map((value) => colourOf(dimension, value))
  const spare = SLOTS.map((slot) => `var(--series-${slot})`).filter((colour) => !own.includes(colour))
  return new Map(
    own.map((colour, index) => [values[index] ?? null, own.indexOf(colour) < index ? (spare.pop() ?? colour) : colour]),
  )
}
