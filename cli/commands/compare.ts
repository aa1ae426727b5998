import { command } from '../options.ts'

export const compareCommand = command('compare', '')
