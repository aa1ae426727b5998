import { command } from '../options.ts'

export const reopenCommand = command('reopen', '')
