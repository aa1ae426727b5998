import { command } from '../options.ts'

export const pricesCommand = command('prices', '')
