import { writeFileSync } from 'node:fs'
import { settingsJsonSchema } from '../config/settings.ts'

const target = new URL('../config/settings.schema.json', import.meta.url)
writeFileSync(target, `${JSON.stringify(settingsJsonSchema(), null, 2)}\n`)
