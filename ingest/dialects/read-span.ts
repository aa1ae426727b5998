import { UserError } from '../../config/errors.ts'
import type { RawSpan } from '../formats/raw-span.ts'
import type { Span, SpanKind } from '../span.ts'
import { hostOf, reportedCostOf, responseIdOf, usageOf } from './call.ts'
import { hashOf, inputOf, outputOf, readEvents, sizeOf } from './content.ts'
import { addPreviews, addToolInputHash, detailsOf, finishReasonOf, firstTokenMsOf } from './details.ts'
import type { Dialect } from './dialect.ts'
import type { Facts } from './facts.ts'
import { gather, resourcePairs } from './gather.ts'
import { operationOf, setRole, settleKind } from './kind.ts'
import { DIALECTS } from './libraries/index.ts'
import { dialectsOfScope, meaningsFor } from './meanings.ts'
import { readResponse } from './response.ts'
import { boundedName, measure, memoize } from './values.ts'

export interface ReadOptions {
  /** Keep the first characters of prompts, completions, tool inputs and tool results. */
  previews: boolean
  /** Attributes that the settings call labels. Pass the same set each time: what keys mean is cached by it. */
  labelKeys: ReadonlySet<string>
}

const EARLIEST_MS = Date.UTC(2000, 0, 1)
const LATEST_MS = Date.UTC(2101, 0, 1)
const MAX_DURATION_MS = 49 * 86_400_000
const MAX_ID_LENGTH = 128
const FAILED_STATUS = /^(error|fail(ed|ure)|timeout)$/i

/** Normalises one span of any library. Throws a `UserError` with the cause when the span is invalid. */
export function readSpan(raw: RawSpan, options: ReadOptions): Span {
  validate(raw)
  const meanings = meaningsFor(options.labelKeys)
  const facts = gather(raw.attributes, meanings)
  const kind = interpret(facts, raw)
  const isCall = kind === 'call'
  const runsTool = kind === 'tool' || (facts.isPlainStep && facts.tool !== '')
  const hasContent = isCall || runsTool || kind === 'retrieval'
  if (raw.events !== null && lacksWhatEventsHold(facts, raw, kind)) readEvents(facts, raw)

  const usage = usageOf(facts, isCall)
  const isPriced = isCall || usage !== null
  const input = hasContent ? inputOf(facts, runsTool) : null
  const output = hasContent ? outputOf(facts, runsTool) : null
  const details = detailsOf(facts)
  if (isCall && runsTool) addToolInputHash(details, facts)
  if (options.previews) addPreviews(details, inputOf(facts, runsTool), outputOf(facts, runsTool))

  return {
    traceId: raw.traceId.toWellFormed(),
    spanId: raw.spanId.toWellFormed(),
    parentId: raw.parentId.toWellFormed(),
    name: boundedName(raw.name),
    startMs: raw.startMs,
    endMs: Math.max(raw.endMs, raw.startMs),
    failed: raw.failed || facts.errorType !== '' || (facts.status !== '' && FAILED_STATUS.test(facts.status)),
    scope: boundedName(raw.scope),
    kind,
    operation: operationOf(facts, kind),
    agent: boundedName(facts.agent),
    step: facts.step === '' ? '' : stableName(facts.step),
    tool: runsTool ? boundedName(facts.tool || raw.name.replace(/^execute_tool /, '')) : '',
    responseModel: boundedName(facts.responseModel),
    requestModel: boundedName(facts.requestModel),
    provider: isPriced ? boundedName(facts.provider) : '',
    host: isPriced ? hostOf(facts) : '',
    // A flex request is served as flex or refused; any other request can be served in another tier.
    tier: boundedName(facts.tier || (facts.requestTier === 'flex' ? 'flex' : '')),
    responseId: isPriced ? responseIdOf(facts) : '',
    usage,
    repeats: repeatsOf(facts, kind),
    reportedCost: reportedCostOf(facts),
    finishReason: finishReasonOf(facts),
    firstTokenMs: firstTokenMsOf(facts, raw),
    inputHash: hashOf(facts.promptHash ?? input ?? facts.toolInputSummary),
    inputBytes: sizeOf(input),
    outputBytes: facts.toolResultBytes === null ? sizeOf(output) : measure(facts.toolResultBytes),
    details,
    attributes: facts.pairs,
    resource: resourcePairs(raw.resource, meanings),
  }
}

function validate({ startMs, endMs, traceId, spanId, parentId }: RawSpan): void {
  if (startMs === 0) throw new UserError('the span has no start time; send one')
  if (!(startMs >= EARLIEST_MS && startMs < LATEST_MS)) {
    throw new UserError(`the start time (${startMs} ms after 1970) is not in the years 2000 to 2100; check its unit`)
  }
  if (endMs - startMs > MAX_DURATION_MS) throw new UserError('the span lasts more than 49 days; check its end time')
  if (Math.max(traceId.length, spanId.length, parentId.length) > MAX_ID_LENGTH) {
    throw new UserError(`a trace, span or parent id is longer than ${MAX_ID_LENGTH} characters; send a shorter one`)
  }
}

const dialectsByBits = new Map<number, Dialect[]>()

/** Last to first, so that of two libraries on one span the better-ranked has the last word. */
function dialectsIn(bits: number): Dialect[] {
  let dialects = dialectsByBits.get(bits)
  if (dialects === undefined) {
    dialects = DIALECTS.filter((_, index) => bits & (1 << index)).reverse()
    dialectsByBits.set(bits, dialects)
  }
  return dialects
}

/** Lets each library that the span shows signs of have its say. */
function interpret(facts: Facts, raw: RawSpan): SpanKind {
  const dialects = dialectsIn(facts.dialects | dialectsOfScope(raw.scope))
  if (facts.statedKind !== '') setRole(facts, facts.statedKind)
  for (const dialect of dialects) dialect.refine?.(facts, raw)
  const kind = settleKind(facts, raw.name)
  if (kind === 'call') for (const { response } of dialects) if (response) readResponse(facts, raw, response)
  return kind
}

function lacksWhatEventsHold(facts: Facts, raw: RawSpan, kind: SpanKind): boolean {
  if (raw.failed && facts.errorType === '') return true
  if (kind === 'call') return facts.finishReason === null || inputOf(facts, false) === null
  return kind === 'tool' && inputOf(facts, true) === null
}

/** A model call's repeats multiply its per-request fees, so they never come from the tool that it also ran. */
function repeatsOf(facts: Facts, kind: SpanKind): number {
  const repeats = kind === 'tool' ? facts.toolCalls : facts.cycles
  return repeats === null ? 1 : Math.max(1, measure(repeats))
}

const ID_OR_COUNTER = /[\s_:#/-]*(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\da-f]{16,})|[\s_:#/-]+\d+$/gi

const stableName = memoize((name) => boundedName(boundedName(name).replace(ID_OR_COUNTER, '')))
