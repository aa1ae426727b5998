import { command } from '../options.ts'

export const backupCommand = command('backup', '')
