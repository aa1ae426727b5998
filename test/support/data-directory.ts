import { tmpdir } from 'node:os'
import { join } from 'node:path'

/** The embedded engine holds one directory a process, so each warehouse of its test files is a database in this one. */
export const dataDirectory = join(tmpdir(), `spanledger-test-${process.pid}`)
