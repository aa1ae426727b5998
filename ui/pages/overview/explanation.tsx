import type { ReactNode } from 'react'
import { Link } from 'wouter'
import { displayPeriod } from '../../../text/words.ts'
import { type Answer, api, useAnswer } from '../../kit/api.ts'
import { Change, Label } from '../../kit/cells.tsx'
import { Segmented } from '../../kit/controls.tsx'
import { displayDay, signedUsd } from '../../kit/format.ts'
import { Card } from '../../kit/layout.tsx'
import { useScope } from '../../kit/scope.ts'
import { QueryBoundary } from '../../kit/states.tsx'
import { useUrlParam } from '../../kit/url-state.ts'
import { useExploreHref } from '../explore/view.ts'
import { RANKED_OPTIONS } from './ranked.ts'
import { Waterfall } from './waterfall.tsx'

export type Explanation = Answer<typeof api.explain.$get>
type Mover = Explanation['movers'][number]

const MOVERS_SHOWN = 4

export function ExplanationCard(): ReactNode {
  const query = useAnswer(api.explain, { query: { ...useScope(), limit: '10' } })
  const { previous, timezone } = query.data ?? {}
  return (
    <Card title="Why it changed" description={previous && timezone && `Against ${displayPeriod(previous, timezone)}`}>
      <QueryBoundary query={query} height={280}>
        {(answer) => (
          <div className="explanation">
            <div className="story">
              {answer.summary.map((sentence) => (
                <p key={sentence}>{sentence}</p>
              ))}
            </div>
            <Movers rankings={answer.rankings} />
            <Waterfall explanation={answer} />
          </div>
        )}
      </QueryBoundary>
    </Card>
  )
}

function Movers({ rankings }: Pick<Explanation, 'rankings'>): ReactNode {
  const exploreHref = useExploreHref()
  const [by, setBy] = useUrlParam(
    'movers',
    'business_path',
    RANKED_OPTIONS.map(({ value }) => value),
  )
  const movers = rankings[by].slice(0, MOVERS_SHOWN)
  return (
    <div className="movers">
      <div className="row">
        <h3>Biggest movers</h3>
        <Segmented label="Movers by" value={by} options={RANKED_OPTIONS} onChange={setBy} />
      </div>
      {movers.length === 0 && <p className="muted">Nothing moved.</p>}
      <ol aria-label="Biggest movers">
        {movers.map((mover) => (
          <li key={mover.value ?? ''}>
            <Link href={exploreHref(by, mover.value)}>
              <Label value={mover.value} />
              <span className="muted truncate" title={noteOn(mover)}>
                {noteOn(mover)}
              </span>
              <span className="number">{signedUsd(mover.change_usd)}</span>
              <Change before={mover.before_usd} after={mover.after_usd} />
            </Link>
          </li>
        ))}
      </ol>
    </div>
  )
}

function noteOn({ since, until, new_agent_version, new_prompt_version }: Mover): string {
  if (since === null) return ''
  return [
    `${until === since ? 'on' : 'from'} ${displayDay(since).replace(/ \d+$/, '')}`,
    new_prompt_version && `prompt ${new_prompt_version}`,
    new_agent_version && `agent ${new_agent_version}`,
  ]
    .filter(Boolean)
    .join(' · ')
}
