import { command } from '../options.ts'

export const exportCommand = command('export', '')
