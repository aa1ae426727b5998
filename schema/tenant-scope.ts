import {
  AliasNode,
  type CommonTableExpressionNameNode,
  IdentifierNode,
  type OperationNode,
  OperationNodeTransformer,
  type QueryId,
  type RawNode,
  type ReferenceNode,
  type RootOperationNode,
  SelectQueryNode,
  sql,
  TableNode,
} from 'kysely'
import { UserError } from '../config/errors.ts'
import type { Database } from './kysely.ts'
import type { Warehouse } from './warehouse.ts'

/** These hold nothing of any tenant. */
const SHARED_TABLES = ['days', 'day_pointers', 'price_cards']
/** These name one tenant on a row that may sum several. */
const MIXED_TABLES = ['cost_by_run']

interface TableFacts {
  /** Each of its rows belongs to the tenant that it names. */
  labelled: boolean
  /** The columns that `*` leaves out. */
  computed: string[]
}

/** Every table and view, by name. */
export type TenantTables = ReadonlyMap<string, TableFacts>

export async function readTenantTables({ engine }: Warehouse): Promise<TenantTables> {
  const tables = await engine.query<{ table: string; tenants: number; computed: string[] }>(
    `SELECT table, countIf(name = 'tenant') AS tenants,
       groupArrayIf(name, default_kind IN ('MATERIALIZED', 'ALIAS')) AS computed
     FROM (
       SELECT table, name, default_kind FROM system.columns WHERE database = currentDatabase()
       -- A view that takes parameters lists no columns.
       UNION ALL SELECT name, '', '' FROM system.tables WHERE database = currentDatabase()
     )
     GROUP BY table`,
  )
  return new Map(
    tables.map(({ table, tenants, computed }) => [
      table,
      { labelled: tenants > 0 && !MIXED_TABLES.includes(table), computed },
    ]),
  )
}

/**
 * A database that holds only one tenant's rows, and takes no writes.
 * Rollup rows of a grain without the tenant have '' there, which is no tenant's name, so they are left out too.
 */
export function scopeToTenant(db: Database, tables: TenantTables, tenant: string): Database {
  const scope = new TenantScope(tables, tenant)
  return db.withPlugin({
    transformQuery({ node }): RootOperationNode {
      if (!SelectQueryNode.is(node)) throw refused()
      return scope.transformNode(node)
    },
    transformResult: async ({ result }) => result,
  })
}

function refused(): UserError {
  return new UserError('This covers every tenant. Use a key that is not bound to one.', 'forbidden')
}

class TenantScope extends OperationNodeTransformer {
  readonly #tables: TenantTables
  readonly #tenant: string
  /** Kysely transforms a subquery by itself, and again within its parent. */
  readonly #scoped = new WeakSet<OperationNode>()

  constructor(tables: TenantTables, tenant: string) {
    super()
    this.#tables = tables
    this.#tenant = tenant
  }

  override transformNode<Node extends OperationNode | undefined>(node: Node, queryId?: QueryId): Node {
    if (node === undefined || this.#scoped.has(node)) return node
    const [table, alias] = AliasNode.is(node) ? [node.node, node.alias] : [node, undefined]
    if (!TableNode.is(table)) return super.transformNode(node, queryId)

    const { schema, identifier } = table.table
    const facts = this.#tables.get(identifier.name)
    // A name that is no table's is that of a WITH clause, whose own query is scoped.
    if (!schema && (facts === undefined || SHARED_TABLES.includes(identifier.name))) return node
    if (schema || !facts?.labelled) throw refused()
    const columns = sql.join([sql`*`, ...facts.computed.map((column) => sql.id(column))])
    const rows =
      sql`(SELECT ${columns} FROM ${sql.id(identifier.name)} WHERE tenant = ${this.#tenant})`.toOperationNode()
    this.#scoped.add(rows)
    return AliasNode.create(rows, alias ?? IdentifierNode.create(identifier.name)) as OperationNode as Node
  }

  /** A table that is named in raw SQL cannot be rewritten. */
  protected override transformRaw(node: RawNode, queryId?: QueryId): RawNode {
    for (const [, name = ''] of node.sqlFragments.join('?').matchAll(/\b(?:FROM|JOIN|IN)\s+["`]?(\w+)/gi)) {
      if (this.#tables.has(name) && !SHARED_TABLES.includes(name)) throw refused()
    }
    return super.transformRaw(node, queryId)
  }

  // These two hold a table's name, but read nothing.
  protected override transformReference(node: ReferenceNode): ReferenceNode {
    return node
  }

  protected override transformCommonTableExpressionName(
    node: CommonTableExpressionNameNode,
  ): CommonTableExpressionNameNode {
    return node
  }
}
