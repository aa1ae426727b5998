import { z } from 'zod'
import { text } from '../fields.ts'

export const operationSettings = {
  retention_days: z
    .int('expected a whole number of days. Leave it out to keep everything')
    .min(1, 'expected at least 1. Leave it out to keep everything')
    .max(36_500)
    .optional()
    .describe('Keep spans for this many whole days before today. Daily totals and statements are always kept.'),
  min_free_disk_mb: z
    .int('expected a whole number of MiB')
    .min(1)
    .optional()
    .describe('Refuse spans while the disk has less free. The default is 256, or a fifth of a smaller disk.'),
  cluster: text
    .regex(/^[\w.-]+$/, 'expected a name that SHOW CLUSTERS lists')
    .optional()
    .describe('The ClickHouse cluster to create the tables on. It counts when the warehouse is first created.'),
}
