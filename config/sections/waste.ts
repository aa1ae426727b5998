import { z } from 'zod'
import { date, text } from '../fields.ts'

const pin = z
  .strictObject({
    business_path: text.optional().describe('The path that the pin is for. Without it, every path.'),
    agent: text.optional().describe('The agent that the pin is for. Without it, every agent.'),
    run: z
      .union([text, z.int().transform(String)])
      .optional()
      .describe('The id of a run, trace or session that is known to be good.'),
    from: date.optional().describe('The first day of a period that is known to be good.'),
    to: date.optional().describe('The day after its last.'),
  })
  .refine(
    ({ run, from, to }) => (run === undefined ? from !== undefined && to !== undefined : !from && !to),
    'expected either a run, or both from and to',
  )
  .refine(({ from, to }) => !from || !to || from < to, 'expected "to", which is exclusive, to be after "from"')

export const wasteSettings = {
  waste: z
    .strictObject({
      min_runs: z.int().min(5).max(100).default(20).describe('An agent with fewer runs to learn from is not judged.'),
      baselines: z.array(pin).max(50).default([]).describe('Pinned baselines. The first that fits an agent is used.'),
    })
    .prefault({})
    .describe('How waste is judged.'),
}
