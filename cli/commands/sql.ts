import { command } from '../options.ts'

export const sqlCommand = command('sql', '')
