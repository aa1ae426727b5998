import { settingsSchema } from '../../config/settings.ts'

export const DEFAULT_SETTINGS = settingsSchema.parse({})
