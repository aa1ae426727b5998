import { command } from '../options.ts'

export const closeCommand = command('close', '')
