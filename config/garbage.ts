import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'

/** For when the embedded engine is about to need the memory: V8 collects only as JavaScript allocates. */
export function collectGarbage(): void {
  setFlagsFromString('--expose-gc')
  runInNewContext('gc')()
}
