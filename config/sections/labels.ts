import { z } from 'zod'
import { oneOrMany, text } from '../fields.ts'

function attributesFor(label: string): z.ZodDefault<z.ZodType<string[], string | string[]>> {
  return oneOrMany(text).default([]).describe(`The attribute that holds ${label}, or a list of them, best first.`)
}

const agent = z.strictObject({
  owner: text.optional().describe('The person who answers for this agent.'),
  team: text.optional().describe('The team that runs this agent.'),
})

export const labelSettings = {
  labels: z
    .strictObject({
      tenant: attributesFor('the tenant (your customer)'),
      business_type: attributesFor('the business type'),
      business_path: attributesFor('the business path'),
      run: attributesFor('the run id'),
      session: attributesFor('the session id'),
      user: attributesFor('the end user'),
      agent: attributesFor("the agent's name"),
      environment: attributesFor('the environment'),
      agent_version: attributesFor("the agent's version"),
      prompt_version: attributesFor("the prompt's version"),
    })
    .prefault({})
    .describe('Which of your attributes mean which label. They are tried before the built-in names.'),
  agents: z.record(text, agent).default({}).describe('An owner and a team for each agent, by its name.'),
}
