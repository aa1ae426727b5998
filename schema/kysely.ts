import {
  type CompiledQuery,
  type DatabaseConnection,
  DefaultQueryCompiler,
  DummyDriver,
  Kysely,
  MysqlAdapter,
  MysqlIntrospector,
  type QueryResult,
  type RawBuilder,
  type SqlBool,
  sql,
} from 'kysely'
import type { Range } from './calendar.ts'
import type { Engine, QueryParameters } from './engine/engine.ts'
import type { Tables } from './tables.ts'

export type Database = Kysely<Tables>

const NEEDS_NO_ESCAPING = /^[\w .,:/>@+-]*$/

/**
 * Text is bound as `{p0:String}`. Numbers, and text that has nothing to escape, are written in place,
 * because the embedded engine runs queries with parameters one at a time.
 */
class ClickHouseCompiler extends DefaultQueryCompiler {
  protected override appendValue(value: unknown): void {
    if (typeof value === 'string' && !NEEDS_NO_ESCAPING.test(value)) {
      this.append(`{p${this.numParameters}:String}`)
      this.addParameter(value)
    } else {
      this.appendImmediateValue(value)
    }
  }

  protected override sanitizeStringLiteral(text: string): string {
    return text.replace(/['\\]/g, '\\$&')
  }

  protected override sanitizeIdentifier(name: string): string {
    return name.replace(/["\\]/g, '\\$&')
  }
}

class ClickHouseDriver extends DummyDriver {
  readonly #engine: Engine

  constructor(engine: Engine) {
    super()
    this.#engine = engine
  }

  override async acquireConnection(): Promise<DatabaseConnection> {
    const engine = this.#engine
    return {
      async executeQuery<Row>(compiled: CompiledQuery): Promise<QueryResult<Row>> {
        if (compiled.query.kind === 'SelectQueryNode') {
          return { rows: await engine.query<Row>(compiled.sql, parametersOf(compiled)) }
        }
        await engine.command(compiled.sql, parametersOf(compiled))
        return { rows: [] }
      },
      async *streamQuery<Row>(compiled: CompiledQuery): AsyncIterableIterator<QueryResult<Row>> {
        for await (const rows of engine.stream<Row>(compiled.sql, parametersOf(compiled))) yield { rows }
      },
    }
  }
}

function parametersOf(compiled: CompiledQuery): QueryParameters {
  return Object.fromEntries(compiled.parameters.map((value, index) => [`p${index}`, value]))
}

export function createDatabase(engine: Engine): Database {
  return new Kysely<Tables>({
    dialect: {
      createAdapter: () => new MysqlAdapter(),
      createDriver: () => new ClickHouseDriver(engine),
      createIntrospector: (db) => new MysqlIntrospector(db),
      createQueryCompiler: () => new ClickHouseCompiler(),
    },
  })
}

/** An instant for comparing with a time column. A bound `Date` would be read in the process's own zone. */
export function instant(epochMs: number): RawBuilder<string> {
  return sql`fromUnixTimestamp64Milli(toInt64(${epochMs}), 'UTC')`
}

/** `source.start_time` lies in one of the ranges. */
export function within(ranges: readonly Range[]): RawBuilder<SqlBool> {
  const each = ranges.map(
    (range) => sql`source.start_time >= ${instant(range.from)} AND source.start_time < ${instant(range.to)}`,
  )
  return each.length === 0 ? sql`0` : sql`(${sql.join(each, sql` OR `)})`
}
