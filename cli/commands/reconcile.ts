import { command } from '../options.ts'

export const reconcileCommand = command('reconcile', '')
