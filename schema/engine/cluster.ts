/**
 * On a cluster each table is two: `<name>_local`, replicated within a shard, and `<name>`, a Distributed table over
 * it. Queries use only the second, so a name means the same whole table on every node.
 */
export interface Cluster {
  name: string
  database: string
}

export const LOCAL_SUFFIX = '_local'

/** A trace stays on one shard, so FINAL sees every version of a row. */
const SHARDED = new Set(['span_log', 'step_rows'])
const BY_TRACE = 'cityHash64(trace_id)'
/** The other tables are small, and an insert into one shard is atomic. */
const FIRST_SHARD = 'toUInt8(0)'

/** Settings under which a statement means on a cluster what it means on one server. */
export function clusterSettings(replicasPerShard: number): Record<string, string | number> {
  return {
    distributed_foreground_insert: 1,
    // A write is answered once every replica has it, so any replica can be read straight afterwards.
    insert_quorum: replicasPerShard,
    insert_quorum_timeout: 10_000,
    // Otherwise a subquery, or the SELECT of an INSERT, would see one shard only.
    distributed_product_mode: 'global',
    parallel_distributed_insert_select: 0,
    skip_unavailable_shards: 0,
    allow_nondeterministic_mutations: 1,
  }
}

/** The statements that do on a cluster what this one does on one server. */
export function onCluster(statement: string, { name, database }: Cluster): string[] {
  const [, verb, table, rest] =
    /^\s*(CREATE TABLE IF NOT EXISTS|CREATE OR REPLACE VIEW|ALTER TABLE|DELETE FROM|TRUNCATE TABLE|OPTIMIZE TABLE|DROP (?:TABLE|VIEW) IF EXISTS)\s+"?(\w+)"?(.*)$/is.exec(
      statement,
    ) ?? []
  if (verb === undefined || table === undefined || rest === undefined) return [statement]
  const head = (suffix: string): string => `${verb} ${database}.${table}${suffix} ON CLUSTER '${name}'`
  const local = head(LOCAL_SUFFIX)

  switch (verb.toUpperCase()) {
    case 'CREATE TABLE IF NOT EXISTS': {
      const key = SHARDED.has(table) ? BY_TRACE : FIRST_SHARD
      const engine = `Distributed('${name}', ${database}, ${table}${LOCAL_SUFFIX}, ${key})`
      return [
        local + replicated(rest, `/clickhouse/tables/{shard}/${database}/${table}`),
        `${head('')} AS ${database}.${table}${LOCAL_SUFFIX} ENGINE = ${engine}`,
      ]
    }
    case 'CREATE OR REPLACE VIEW':
      // The nodes run it outside this database, and do not qualify a view that takes parameters.
      return [head('') + rest.replace(/\bFROM (\w+)\((?=\s*\w+\s*=)/g, `FROM ${database}.$1(`)]
    case 'DROP VIEW IF EXISTS':
      return [head('') + rest]
    case 'DROP TABLE IF EXISTS':
      return [head('') + rest, local + rest]
    default:
      if (/^\s*(ADD|DROP|MODIFY|RENAME) COLUMN\b/i.test(rest)) return [local + rest, head('') + rest]
      // A subquery in a mutation runs on each replica, which has the table's own rows at hand.
      return [
        local + rest.replace(new RegExp(`\\bFROM "?${table}\\b"?`, 'gi'), `FROM ${database}.${table}${LOCAL_SUFFIX}`),
      ]
  }
}

function replicated(definition: string, keeperPath: string): string {
  return definition.replace(/\bENGINE = (\w*MergeTree)(?:\(([^)]*)\))?/, (_, engine: string, own?: string) => {
    return `ENGINE = Replicated${engine}('${keeperPath}', '{replica}'${own ? `, ${own}` : ''})`
  })
}
