import { type ReactElement, type ReactNode, useState } from 'react'
import { ResponsiveContainer, Sankey, type SankeyLinkProps, type SankeyNodeProps } from 'recharts'
import { Link } from 'wouter'
import { displayUsd } from '../../../text/money.ts'
import { type Answer, api, useAnswer } from '../../kit/api.ts'
import { coloursOf, OTHER_COLOUR } from '../../kit/colours.ts'
import { displayLabel } from '../../kit/format.ts'
import { Card } from '../../kit/layout.tsx'
import { useScope } from '../../kit/scope.ts'
import { Empty, QueryBoundary } from '../../kit/states.tsx'
import { useExploreHref } from '../explore/view.ts'

type Flow = Answer<typeof api.flow.$get>

const HEIGHT = 318
const LABEL_HEIGHT = 24
const LEAST_WIDTH = 440
const NODE_WIDTH = 7

export function FlowCard(): ReactNode {
  const flow = useAnswer(api.flow, { query: useScope() })
  return (
    <Card
      title="Where the money flows"
      actions={<span className="flow-stages muted">Business type → agent → model</span>}
    >
      <QueryBoundary
        query={flow}
        height={HEIGHT}
        empty={({ links }) => links.length === 0 && <Empty title="No priced calls" />}
      >
        {(answer) => <FlowChart flow={answer} />}
      </QueryBoundary>
    </Card>
  )
}

function FlowChart({ flow }: { flow: Flow }): ReactNode {
  const exploreHref = useExploreHref()
  const [chartWidth, setChartWidth] = useState(LEAST_WIDTH)
  // Each stage's labels have a third of the width, so they never reach the next stage.
  const labelWidth = Math.min(chartWidth / 3 - NODE_WIDTH - 6, 220)
  const nodes = flow.nodes.map((node) => {
    const stage = flow.nodes.filter(({ dimension, other }) => dimension === node.dimension && !other)
    const colours = coloursOf(
      node.dimension,
      stage.map(({ value }) => value),
    )
    return node.other
      ? { ...node, name: 'Other', colour: OTHER_COLOUR }
      : { ...node, name: displayLabel(node.value), colour: colours.get(node.value) }
  })
  const data = {
    nodes: nodes.map(({ name }) => ({ name })),
    links: flow.links.map(({ source, target, cost_usd }) => ({ source, target, value: Number(cost_usd) })),
  }

  const drawNode = ({ x, y, width, height, index }: SankeyNodeProps): ReactNode => {
    const { dimension, value, other, name, colour, cost_usd } = nodes[index] as (typeof nodes)[number]
    const text = (
      <>
        <bdi className="truncate">{name}</bdi> <span className="number muted">{displayUsd(cost_usd)}</span>
      </>
    )
    return (
      <g>
        <rect x={x} y={y} width={width} height={Math.max(height, 2)} rx={2} fill={colour} />
        <foreignObject x={x + width + 4} y={y + (height - LABEL_HEIGHT) / 2} width={labelWidth} height={LABEL_HEIGHT}>
          <div className="flow-label" title={name}>
            {other ? text : <Link href={exploreHref(dimension, value)}>{text}</Link>}
          </div>
        </foreignObject>
      </g>
    )
  }
  const drawLink = (link: SankeyLinkProps): ReactElement<object> => {
    const { sourceX, sourceY, sourceControlX, targetControlX, targetX, targetY, linkWidth, index } = link
    const { source, target, cost_usd } = flow.links[index] as Flow['links'][number]
    return (
      <path
        className="flow-link"
        d={`M${sourceX},${sourceY} C${sourceControlX},${sourceY} ${targetControlX},${targetY} ${targetX},${targetY}`}
        stroke={nodes[source]?.colour}
        strokeWidth={Math.max(linkWidth, 1)}
      >
        <title>{`${nodes[source]?.name} → ${nodes[target]?.name}: ${displayUsd(cost_usd)}`}</title>
      </path>
    )
  }
  return (
    <div className="flow">
      <ResponsiveContainer height={HEIGHT} minWidth={LEAST_WIDTH} onResize={setChartWidth}>
        <Sankey
          data={data}
          node={drawNode}
          link={drawLink}
          nodeWidth={NODE_WIDTH}
          nodePadding={LABEL_HEIGHT - 2}
          accessibilityLayer={false}
          margin={{ top: 12, right: labelWidth + 4, bottom: 12, left: 0 }}
        />
      </ResponsiveContainer>
    </div>
  )
}
