import { command } from '../options.ts'

export const runsCommand = command('runs', '')
