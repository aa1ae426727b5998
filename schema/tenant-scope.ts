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
const SHARED_TABLES = ['days', 'price_cards']
/** These name one tenant on a row that may sum several. */
const MIXED_TABLES = ['cost_by_run']

/** Every table and view, and whether each of its rows belongs to the tenant that it names. */
export type TenantTables = ReadonlyMap<string, boolean>

export async function readTenantTables({ engine }: Warehouse): Promise<TenantTables> {
  const tables = await engine.query<{ name: string; labelled: number }>(
    `SELECT name, name IN (
       SELECT table FROM system.columns WHERE database = currentDatabase() AND name = 'tenant'
     ) AS labelled
     FROM system.tables WHERE database = currentDatabase()`,
  )
  return new Map(tables.map(({ name, labelled }) => [name, labelled === 1 && !MIXED_TABLES.includes(name)]))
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
    const labelled = this.#tables.get(identifier.name)
    // A name that is no table's is that of a WITH clause, whose own query is scoped.
    if (!schema && (labelled === undefined || SHARED_TABLES.includes(identifier.name))) return node
    if (schema || !labelled) throw refused()
    const rows = sql`(SELECT * FROM ${sql.id(identifier.name)} WHERE tenant = ${this.#tenant})`.toOperationNode()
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
