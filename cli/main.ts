import { Command } from 'commander'
import { messageOf } from '../config/errors.ts'
import { VERSION } from '../config/package.ts'
import { alertsCommand } from './commands/alerts.ts'
import { backupCommand } from './commands/backup.ts'
import { closeCommand } from './commands/close.ts'
import { compareCommand } from './commands/compare.ts'
import { demoCommand } from './commands/demo.ts'
import { doctorCommand } from './commands/doctor.ts'
import { explainCommand } from './commands/explain.ts'
import { exportCommand } from './commands/export.ts'
import { importCommand } from './commands/import.ts'
import { keysCommand } from './commands/keys.ts'
import { pricesCommand } from './commands/prices.ts'
import { rebuildCommand } from './commands/rebuild.ts'
import { reconcileCommand } from './commands/reconcile.ts'
import { reopenCommand } from './commands/reopen.ts'
import { reportCommand } from './commands/report.ts'
import { restoreCommand } from './commands/restore.ts'
import { runCommand } from './commands/run.ts'
import { runsCommand } from './commands/runs.ts'
import { serveCommand } from './commands/serve.ts'
import { settingsCommand } from './commands/settings.ts'
import { sqlCommand } from './commands/sql.ts'
import { statusCommand } from './commands/status.ts'
import { wasteCommand } from './commands/waste.ts'
import { GLOBAL_OPTIONS } from './options.ts'
import { note } from './output/terminal.ts'

const COMMANDS = {
  Start: [demoCommand, serveCommand, importCommand],
  Ask: [
    reportCommand,
    explainCommand,
    runsCommand,
    runCommand,
    compareCommand,
    wasteCommand,
    alertsCommand,
    sqlCommand,
  ],
  Bill: [exportCommand, closeCommand, reopenCommand, reconcileCommand],
  Check: [doctorCommand, pricesCommand, settingsCommand, statusCommand],
  Operate: [keysCommand, rebuildCommand, backupCommand, restoreCommand],
}

const program = new Command('spanledger')
  .description("Where your LLM agents' money went, and why.")
  .version(VERSION)
  .addHelpText('after', '\nTry spanledger demo, or spanledger <command> --help for examples.')
for (const option of GLOBAL_OPTIONS) program.addOption(option)
for (const [group, commands] of Object.entries(COMMANDS)) {
  for (const command of commands) program.addCommand(command.helpGroup(`${group}:`))
}

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') fail(error)
})

function fail(error: unknown): void {
  note(`error: ${messageOf(error)}`)
  process.exitCode = 1
}

await program.parseAsync().catch(fail)
