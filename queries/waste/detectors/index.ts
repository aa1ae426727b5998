import { cacheWaste } from './cache-waste.ts'
import { contextBloat } from './context-bloat.ts'
import { redundantToolCalls } from './redundant-tool-calls.ts'
import { retries } from './retries.ts'
import { runawayLoop } from './runaway-loop.ts'
import { toolResultReplay } from './tool-result-replay.ts'

/** In the order in which they claim an agent's cost. Each can claim only what those before it have left. */
export const DETECTORS = [retries, runawayLoop, redundantToolCalls, toolResultReplay, contextBloat, cacheWaste] as const

export type WasteKind = (typeof DETECTORS)[number]['kind']

export const WASTE_KINDS = DETECTORS.map(({ kind }) => kind)
