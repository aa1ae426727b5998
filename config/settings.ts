import { z } from 'zod'
import { alertSettings } from './sections/alerts.ts'
import { billingSettings } from './sections/billing.ts'
import { generalSettings } from './sections/general.ts'
import { labelSettings } from './sections/labels.ts'
import { operationSettings } from './sections/operations.ts'
import { priceSettings } from './sections/prices.ts'
import { wasteSettings } from './sections/waste.ts'

export const settingsSchema = z.strictObject({
  ...generalSettings,
  ...labelSettings,
  ...priceSettings,
  ...wasteSettings,
  ...alertSettings,
  ...billingSettings,
  ...operationSettings,
})

export type Settings = z.output<typeof settingsSchema>

/** The JSON Schema of the file as it is typed, for editors. */
export function settingsJsonSchema(): z.core.JSONSchema.BaseSchema {
  return z.toJSONSchema(settingsSchema, { io: 'input', target: 'draft-7' })
}
