import { command } from '../options.ts'

export const restoreCommand = command('restore', '')
