import { command } from '../options.ts'

export const explainCommand = command('explain', '')
