import { command } from '../options.ts'

export const wasteCommand = command('waste', '')
