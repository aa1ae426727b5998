import { Fragment, type ReactNode } from 'react'
import { displayUsd } from '../../../text/money.ts'
import { displayArithmetic } from '../../../text/runs.ts'
import { displayBytes, displayDuration } from '../../../text/units.ts'
import { displayCount, displayPercent } from '../../../text/words.ts'
import { Money } from '../../kit/cells.tsx'
import { titleOf } from '../../kit/format.ts'
import { Card, Notice } from '../../kit/layout.tsx'
import type { Run, Span } from './run-page.tsx'

type Fact = [name: string, value: string | number | false | null | undefined]

const UNPRICED: Record<string, string> = {
  unknown_model: 'This model has no price, so the call is in no total.',
  no_usage: 'The span records no tokens, so the call is in no total.',
}

export function SpanDetails({ span, run }: { span: Span; run: Run }): ReactNode {
  const { call, charges, not_billed } = span
  const unpriced = call && UNPRICED[call.price_status]
  const price = run.prices[call?.price_id ?? '']
  return (
    <Card title="Span details" description={span.title}>
      <div className="stack" aria-live="polite">
        {not_billed && (
          <Notice>
            Not billed. {not_billed.reason}
            {not_billed.claimed_cost_usd !== '0' &&
              ` Counting it would have added ${displayUsd(not_billed.claimed_cost_usd)}.`}
          </Notice>
        )}
        {unpriced && <Notice tone="warning">{unpriced}</Notice>}
        {charges && charges.length > 0 && (
          <div>
            <table className="charges" aria-label="Price arithmetic">
              <tbody>
                {charges.map((line) => (
                  <tr key={line.unit}>
                    <th scope="row">{titleOf(line.unit)}</th>
                    <td className="muted">{displayArithmetic(line)}</td>
                    <td>
                      <Money usd={line.rate === null && line.cost_usd === '0' ? null : line.cost_usd} />
                    </td>
                  </tr>
                ))}
              </tbody>
              {!unpriced && (
                <tfoot>
                  <tr>
                    <th scope="row">Cost</th>
                    <td colSpan={2}>${span.cost_usd}</td>
                  </tr>
                </tfoot>
              )}
            </table>
            {price && (
              <p className="muted rate-source">
                {titleOf(price.tier)} rates from the {price.source}
                {price.contextAbove > 0 && `, above ${displayCount(price.contextAbove)} tokens`}
                {price.validFrom && `, since ${price.validFrom}`}.
              </p>
            )}
          </div>
        )}
        <dl className="facts">
          {factsOf(span).map(
            ([name, value]) =>
              value && (
                <Fragment key={name}>
                  <dt className="muted">{name}</dt>
                  <dd>{value}</dd>
                </Fragment>
              ),
          )}
        </dl>
      </div>
    </Card>
  )
}

function factsOf({ call, tool, previews, ...span }: Span): Fact[] {
  const window =
    call?.context_window &&
    ` of ${displayCount(call.context_window)} (${displayPercent(call.context_tokens / call.context_window)})`
  return [
    ['Error', span.error],
    ['Agent', span.agent],
    ['Model', call?.model],
    ['Cycles', call && call.cycles > 1 && call.cycles],
    ['Context', call && `${displayCount(call.context_tokens)}${window ?? ' tokens'}`],
    ['Finish reason', call?.finish_reason],
    ['Prompt hash', call?.prompt_hash],
    ['Tool', tool && (tool.calls > 1 ? `${tool.name}, ${displayCount(tool.calls)} times` : tool.name)],
    ['Input', tool?.input_summary],
    ['Input hash', tool?.input_hash],
    ['Result', tool?.result_summary],
    ['Result size', tool?.result_bytes && displayBytes(tool.result_bytes)],
    ['Exit code', tool?.exit_code],
    ['Input preview', previews?.input],
    ['Output preview', previews?.output],
    ['Time', `${displayDuration(span.duration_ms)}, from ${displayDuration(span.offset_ms)}`],
    ['First token', call?.first_token_ms && displayDuration(call.first_token_ms)],
    ['Billed span', span.not_billed?.billed_span_id],
    ['Span name', span.name],
    ['Span id', span.span_id],
    ['Trace id', span.trace_id],
  ]
}
