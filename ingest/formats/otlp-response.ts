import protobuf from 'protobufjs/minimal.js'
import type { Encoding } from './request.ts'

// A tag is the field's number times eight, plus its wire type.
const PARTIAL_SUCCESS = 0x0a
const NUMBER_FIELD = 0x08
const MESSAGE_FIELD = 0x12

/** An `ExportTraceServiceResponse`. With nothing rejected and no message it is a full success. */
export function encodeExportResponse(
  encoding: Encoding,
  rejectedSpans: number,
  message: string,
): Uint8Array<ArrayBuffer> {
  const isPartial = rejectedSpans > 0 || message !== ''
  if (encoding === 'json')
    return json(isPartial ? { partialSuccess: { rejectedSpans: String(rejectedSpans), errorMessage: message } } : {})
  const writer = protobuf.Writer.create()
  if (isPartial) writer.uint32(PARTIAL_SUCCESS).bytes(numberAndMessage(rejectedSpans, message))
  return new Uint8Array(writer.finish())
}

/** A `google.rpc.Status`, the body of every failure. */
export function encodeStatus(encoding: Encoding, message: string, code?: number): Uint8Array<ArrayBuffer> {
  return encoding === 'json' ? json({ code, message }) : numberAndMessage(code, message)
}

/** The layout that `ExportTracePartialSuccess` and `Status` share. */
function numberAndMessage(number: number | undefined, message: string): Uint8Array<ArrayBuffer> {
  const writer = protobuf.Writer.create()
  if (number) writer.uint32(NUMBER_FIELD).int64(number)
  return new Uint8Array(writer.uint32(MESSAGE_FIELD).string(message.toWellFormed()).finish())
}

function json(value: object): Uint8Array<ArrayBuffer> {
  return Buffer.from(JSON.stringify(value))
}
