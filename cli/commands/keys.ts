import { command } from '../options.ts'

export const keysCommand = command('keys', '')
