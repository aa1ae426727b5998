import { command } from '../options.ts'

export const alertsCommand = command('alerts', '')
