export type QueryParameters = Record<string, unknown>

export interface DiskSpace {
  freeBytes: number
  totalBytes: number
}

/** Rows in ClickHouse's Native format. */
export interface NativeBlock {
  rows: number
  bytes: Buffer
}

/** All that differs between embedded ClickHouse and a server. */
export interface Engine {
  /** Whether other processes can write to the same warehouse. */
  readonly shared: boolean
  /** The ClickHouse cluster that the tables are spread over. */
  readonly cluster: string | null
  query<Row>(sql: string, parameters?: QueryParameters): Promise<Row[]>
  /** For results too large to hold: yields them a block at a time. */
  stream<Row>(sql: string, parameters?: QueryParameters): AsyncIterable<Row[]>
  /** Likewise, as bytes. A piece may end within a row. */
  streamBytes(sql: string, format: 'Native' | 'Buffers' | 'RowBinary'): AsyncIterable<Uint8Array>
  command(sql: string, parameters?: QueryParameters): Promise<void>
  /** Resolves once the rows are synced to disk. */
  insertTsv(table: string, columns: readonly string[], rows: Buffer): Promise<void>
  /** Likewise, for many rows. */
  insertBlock(table: string, block: NativeBlock): Promise<void>
  /** Of the disk that has the least left. */
  diskSpace(): Promise<DiskSpace>
  close(): Promise<void>
}

/** Set on every connection. Anything that holds for one statement only belongs in its SETTINGS clause. */
export const CONNECTION_SETTINGS = {
  session_timezone: 'UTC',
  date_time_input_format: 'basic',
  date_time_output_format: 'iso',
  // Amounts are strings. The 64-bit integers that we read are counts and keys below 2^53.
  output_format_json_quote_decimals: 1,
  output_format_json_quote_64bit_integers: 0,
  output_format_json_escape_forward_slashes: 0,
  async_insert: 0,
  // An insert never repeats a key, and looking for repeats would double its cost.
  optimize_on_insert: 0,
  // On long expressions, this pass takes longer than the query that it would speed up.
  optimize_and_compare_chain: 0,
  max_partitions_per_insert_block: '0',
  max_query_size: '16777216',
  max_ast_elements: '1000000',
} as const
