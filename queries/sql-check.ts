import { sql } from 'kysely'
import { UserError } from '../config/errors.ts'
import type { Warehouse } from '../schema/warehouse.ts'

/** A line of `EXPLAIN AST`. */
interface Node {
  kind: string
  name: string
  children: Node[]
}

interface Surroundings {
  /** The statement as ClickHouse prints it: on one line, balanced, without comments or a semicolon. */
  statement: string
  database: string
  /** Users' own functions, and the families that read dictionaries, models or other hosts. */
  foreign_functions: string[]
}

export const SYNTAX_ERROR = '62'

/** With any suffix, for the local tables of a cluster. */
const SECRET_TABLE = /^(state|access_keys)(_|$)/
const SYSTEM_TABLES = ['system.tables', 'system.columns', 'system.numbers', 'system.one']
const TABLE_FUNCTIONS = ['numbers', 'generate_series', 'generateSeries', 'cost_by']
const FOREIGN_CATEGORIES = ['AI', 'Dictionary', 'Embedded Dictionary', 'Introspection', 'Machine Learning']
const FOREIGN_FUNCTION = new RegExp(
  '^(__|file|dict|joinGet|catboost|hasColumnInTable|generateSerialID|structureTo|fuzzQuery|showCertificate|' +
    'getClientHTTPHeader|getMacro|getServerSetting|addressTo|logTrace)',
  'i',
)
/** `x IN name` reads the table of that name. */
const IN_FUNCTION = /^(global)?(not)?(null)?in(IgnoreSet)?$/i
const QUOTED = /'(?:[^'\\]|\\.)*'|`(?:[^`\\]|\\.)*`/g

/** Gives the user's text back as one SELECT that reads only what `sql` may, judged by ClickHouse's own parse. */
export async function checkedSelect({ db, engine }: Warehouse, text: string): Promise<string> {
  // As literals, because the embedded engine runs queries with parameters one at a time.
  const surroundings = await db
    .selectNoFrom([
      sql<string>`formatQuerySingleLine(${sql.lit(text)})`.as('statement'),
      sql<string>`currentDatabase()`.as('database'),
      sql<string[]>`(SELECT groupArray(lower(name)) FROM system.functions WHERE origin != 'System'
        OR if(alias_to = '', name, alias_to) IN (
          SELECT name FROM system.functions WHERE categories IN (${sql.join(FOREIGN_CATEGORIES)})
        ))`.as('foreign_functions'),
    ])
    .executeTakeFirstOrThrow()
  const { statement } = surroundings
  if (!/^\(*(SELECT|WITH) /.test(statement)) throw new UserError('sql runs one SELECT, and nothing else.')
  // A line break in a name would pass for a line of the tree.
  if (statement.match(QUOTED)?.some((quoted) => quoted.startsWith('`') && quoted.includes('\\'))) {
    throw new UserError('A quoted name cannot hold a backslash, a backtick or a control character.')
  }

  // In brackets, as it will run. FORMAT and INTO OUTFILE do not parse there, where EXPLAIN itself would obey them.
  const lines = await engine.query<{ explain: string }>(`EXPLAIN AST SELECT * FROM (${statement})`).catch((error) => {
    if (error.code !== SYNTAX_ERROR) throw error
    throw new UserError('sql runs one SELECT, without FORMAT, INTO OUTFILE or SETTINGS. Choose a format with --format.')
  })
  for (const node of nodesOf(lines.map(({ explain }) => explain))) check(node, surroundings)
  return statement
}

function nodesOf(lines: readonly string[]): Node[] {
  const ancestors: Node[] = []
  return lines.map((line) => {
    const depth = line.search(/\S/)
    const [kind = '', ...words] = line.slice(depth).split(' ')
    const [name = ''] = words.join(' ').split(/ ?\((?:alias|children) /)
    const node: Node = { kind, name, children: [] }
    ancestors[depth - 1]?.children.push(node)
    ancestors[depth] = node
    return node
  })
}

function check({ kind, name, children }: Node, { database, foreign_functions }: Surroundings): void {
  if (kind === 'Set') throw new UserError('sql sets its own limits. Leave out the SETTINGS clause.')
  // The tree does not show what it applies.
  if (kind === 'ColumnsApplyTransformer') throw new UserError('sql does not take APPLY. Write out each column.')
  if (kind === 'TableIdentifier') checkTable(name, database)
  const [first] = children
  if (kind === 'TableExpression' && first?.kind === 'Function' && !TABLE_FUNCTIONS.includes(first.name)) {
    throw new UserError(`sql reads only the warehouse, so not the table function ${first.name}.`)
  }
  if (kind !== 'Function') return
  if (FOREIGN_FUNCTION.test(name) || foreign_functions.includes(name.toLowerCase())) {
    throw new UserError(`sql reads only the warehouse, so it does not run the function ${name}.`)
  }
  const set = IN_FUNCTION.test(name) ? first?.children[1] : undefined
  if (set?.kind === 'Identifier') checkTable(set.name, database)
  // ClickHouse takes any other call here for a table function, if there is one of that name.
  if (set?.kind === 'Function' && !['tuple', 'array', 'CAST'].includes(set.name)) {
    throw new UserError(`After IN, sql takes a list or a subquery. Write has(${set.name}(…), value) instead.`)
  }
}

/** A plain name is one of the warehouse's tables, a WITH clause, or an error that ClickHouse will explain. */
function checkTable(name: string, database: string): void {
  if (SYSTEM_TABLES.includes(name)) return
  const table = name.startsWith(`${database}.`) ? name.slice(database.length + 1) : name
  if (SECRET_TABLE.test(table)) throw new UserError(`sql does not read ${table}, which holds secrets.`)
  if (!/^[\p{L}\p{N}_ ]+$/u.test(table)) {
    throw new UserError(`sql reads the warehouse's own tables and ${SYSTEM_TABLES.join(', ')}, but not ${name}.`)
  }
}
