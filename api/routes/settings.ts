import { createRoute, z } from '@hono/zod-openapi'
import { settingsSchema } from '../../config/settings.ts'
import { readChanges, settingsIn } from '../../queries/settings-history.ts'
import { signedName } from '../access/caller.ts'
import { changeSettings } from '../ledger.ts'
import { access, answers, json, router } from '../router.ts'

const setting = z.string().describe('Its dotted name, such as billing.markups.')
const value = z.string().nullable().describe('JSON, or null where it is absent. Of a list, the entries that differ.')

const section = z.enum(Object.keys(settingsSchema.shape))

const settings = z.object({
  settings: z.array(z.object({ setting, value: z.string().describe('JSON.') })).describe('Defaults are left out.'),
  changes: z
    .array(z.object({ at: z.string(), by: z.string(), file: z.string(), setting, before: value, after: value }))
    .describe('The latest first.'),
})

export const settingsRoutes = router()
  .openapi(
    createRoute({
      method: 'get',
      path: '/settings',
      summary: 'The settings in force, and who changed each',
      ...access('viewer'),
      request: { query: z.strictObject({ section: section.optional().describe('Only this key of the file.') }) },
      responses: answers("The settings, without webhooks' URLs.", settings),
    }),
    async (c) => {
      const { settingsText } = c.var.ledger.pipeline.rulebook.current
      const asked = c.req.valid('query').section
      const isAsked = (each: { setting: string }): boolean => !asked || each.setting.split('.')[0] === asked
      const changes = await readChanges(c.var.query.db)
      return c.json({ settings: settingsIn(settingsText).filter(isAsked), changes: changes.filter(isAsked) }, 200)
    },
  )
  .openapi(
    createRoute({
      method: 'put',
      path: '/settings',
      summary: 'Replace the settings; history follows in the background',
      ...access('admin'),
      request: {
        body: json(
          'The YAML, a name for it in errors, and who makes the change.',
          z.object({ text: z.string(), name: z.string().max(4096), by: z.string().max(200).optional() }),
        ),
      },
      responses: answers('The settings are in force.', z.object({})),
    }),
    async (c) => {
      const { text, name, by } = c.req.valid('json')
      await changeSettings(c.var.ledger, { text, fileName: name, by: signedName(c.var.caller, by) })
      return c.json({}, 200)
    },
  )
