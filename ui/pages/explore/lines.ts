import Big from 'big.js'
import { PATH_SEPARATOR } from '../../../config/dimensions.ts'
import type { Answer, api } from '../../kit/api.ts'

export type Breakdown = Answer<typeof api.breakdown.$get>
type Row = Breakdown['rows'][number]
type Sums = Omit<Row, 'values' | 'runs'> & { converted?: string | undefined }

/** A row of a cost table, which may stand beneath another. */
export interface Line extends Sums {
  key: string
  parent: string | null
  depth: number
  /** What is shown: in a tree, the last part of a path. */
  label: string | null
  /** The values of the first and second dimension; for a branch, its path. */
  values: (string | null)[]
  /** `null` for a branch whose distinct runs are not known. */
  runs: number | null
  /** Of a branch: the paths that it sums. */
  paths?: string[]
}

export function lineKey(values: readonly (string | null | undefined)[]): string {
  return JSON.stringify(values)
}

/** A row by two dimensions goes beneath the row with its first value. */
export function linesOf(rows: readonly Row[], converted?: ReadonlyMap<string, string | undefined>): Line[] {
  return rows.map((row) => ({
    ...row,
    key: lineKey(row.values),
    parent: row.values.length > 1 ? lineKey(row.values.slice(0, 1)) : null,
    depth: row.values.length - 1,
    label: row.values.at(-1) ?? null,
    converted: converted && (converted.get(lineKey(row.values)) ?? '0'),
  }))
}

/**
 * Puts business paths beneath the branches that they share. A path with longer ones beneath it keeps its own cost
 * as one of the branch's lines, so that every branch is the sum of its lines.
 */
export function pathTree(lines: readonly Line[], runsOfBranch: ReadonlyMap<string, number>): Line[] {
  const partsOf = (line: Line): string[] => line.values[0]?.split(PATH_SEPARATOR) ?? []
  const branchKey = (parts: string[]): string | null => (parts.length > 0 ? `>${parts.join(PATH_SEPARATOR)}` : null)
  const prefixesOf = (line: Line): string[][] => partsOf(line).map((_, index, parts) => parts.slice(0, index + 1))
  const branches = new Map<string | null, { parts: string[]; members: Line[] }>()
  for (const line of lines) {
    for (const parts of prefixesOf(line).slice(0, -1)) branches.set(branchKey(parts), { parts, members: [] })
  }
  const leaves = lines.map((line): Line => {
    const parts = partsOf(line)
    const isBranchToo = branches.has(branchKey(parts))
    const above = isBranchToo ? parts : parts.slice(0, -1)
    if (line.parent !== null) return { ...line, depth: above.length + 1 }
    for (const prefix of prefixesOf(line)) branches.get(branchKey(prefix))?.members.push(line)
    const label = isBranchToo ? 'Own calls' : (parts.at(-1) ?? null)
    return { ...line, parent: branchKey(above), depth: above.length, label }
  })
  const sums = [...branches].flatMap(([key, { parts, members }]): Line[] => {
    const path = parts.join(PATH_SEPARATOR)
    if (members.length === 0) return []
    const calling = members.filter(({ runs }) => runs !== 0)
    return [
      {
        ...members.reduce<Sums>((sum, line) => add(sum, line), { sparkline: [] } as unknown as Sums),
        key: key as string,
        parent: branchKey(parts.slice(0, -1)),
        depth: parts.length - 1,
        label: parts.at(-1) ?? null,
        values: [path],
        runs: calling.length > 1 ? (runsOfBranch.get(path) ?? null) : (calling[0]?.runs ?? 0),
        paths: members.map(({ values }) => values[0] ?? ''),
      },
    ]
  })
  return [...sums, ...leaves]
}

function add(sum: Sums, line: Line): Sums {
  const { key, parent, depth, label, values, runs, paths, sparkline, ...amounts } = line
  const added = Object.entries(amounts).map(([name, amount]) => {
    const soFar = sum[name as keyof typeof amounts] as string | number | undefined
    if (typeof amount === 'string') return [name, new Big(amount).plus(soFar ?? 0).toFixed()]
    return [name, typeof amount === 'number' ? amount + Number(soFar ?? 0) : amount]
  })
  const longer = sparkline.length > 0 ? sparkline : sum.sparkline
  return {
    ...Object.fromEntries(added),
    sparkline: longer.map((_, index) => (sparkline[index] ?? 0) + (sum.sparkline[index] ?? 0)),
  }
}

/** Each line followed by those beneath it, when it is open. Lines keep their order among their siblings. */
export function nested(lines: readonly Line[], isOpen: (line: Line) => boolean): Line[] {
  const children = new Map<string | null, Line[]>()
  for (const line of lines) children.get(line.parent)?.push(line) ?? children.set(line.parent, [line])
  const beneath = (key: string | null): Line[] =>
    (children.get(key) ?? []).flatMap((line) => (isOpen(line) ? [line, ...beneath(line.key)] : [line]))
  return beneath(null)
}
