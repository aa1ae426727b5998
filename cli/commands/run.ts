import { command } from '../options.ts'

export const runCommand = command('run', '')
