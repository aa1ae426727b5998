import { command } from '../options.ts'

export const doctorCommand = command('doctor', '')
