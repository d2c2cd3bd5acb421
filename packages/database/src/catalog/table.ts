/** A column, as a dialect reads it from the catalogue. A dialect may add members of its own. */
export interface Column {
  /** Unique in the database, and the same after the column or its table is renamed. */
  readonly id: string;
  readonly name: string;
  /** As it was declared. */
  readonly type: string;
  readonly kind: 'text' | 'integer' | 'number' | 'boolean' | 'time' | 'other';
  readonly isNullable: boolean;
  /** Whether a value may be long enough to be cut. */
  readonly canBeLong: boolean;
  /** Whether its type is known to have an order. */
  readonly isOrdered: boolean;
  readonly comment: string | null;
  readonly enumValues: readonly string[] | null;
  /** For a generated column, the names of those that it is computed from. */
  readonly computedFrom: readonly string[];
  /** If its values hold rows: the id of the `RawTable`, a table or composite type, that has their fields. */
  readonly rowType?: string | null;
}

/** Columns that refer to a row of another table. */
export interface ForeignKey {
  readonly columns: readonly string[];
  /** The other table: its `id` in a `RawTable`, and its `name` in a `Table`. */
  readonly table: string;
  readonly tableColumns: readonly string[];
}

interface Relation<C extends Column> {
  /** Unique in the database. */
  readonly id: string;
  /** Its name in URIs: without its schema, where that is not needed. */
  readonly name: string;
  readonly schema: string;
  readonly bareName: string;
  readonly kind: 'table' | 'partitioned table' | 'view' | 'materialised view' | 'foreign table';
  readonly comment: string | null;
  readonly estimatedRows: number | null;
  /** In the table's own order. */
  readonly columns: readonly C[];
  readonly uniqueKeys: readonly (readonly string[])[];
  readonly foreignKeys: readonly ForeignKey[];
  /** A note for an empty page, where the database may withhold rows from this caller. */
  readonly whyEmpty?: string | undefined;
}

/** A table or view with all its columns, hidden ones too. `Secrecy` makes a `Table` of it. */
export interface RawTable<C extends Column = Column> extends Relation<C> {
  /** One that is not served is here because a served one reads it, inherits from it or holds its rows. */
  readonly isServed: boolean;
  readonly primaryKey: readonly string[];
  /** What tells rows apart where the primary key does not, such as SQLite's `rowid`. */
  readonly rowId?: C | undefined;
  /** The columns that the database does not let this caller read. */
  readonly unreadable: readonly string[];
  /** The ids of the tables that it inherits from, or is a partition of. */
  readonly parents: readonly string[];
  /** What a view reads, in any clause: each table's id, and the names of the columns. */
  readonly reads: readonly { readonly table: string; readonly columns: readonly string[] }[];
  /** How a view may read more than that, such as `calls public.peek()`. */
  readonly unknownRead: string | null;
  /** What it is or reads that holds values from any table, such as the samples in `pg_stats`. */
  readonly copiesFrom?: string | null;
}

/** All that a caller may know of a table. What is hidden from them never gets in here. */
export interface Table<C extends Column = Column> extends Relation<C> {
  /** The primary key. Empty if there is none, or a part of it is hidden. */
  readonly key: readonly C[];
  /** What breaks ties in any order: the key, or the row's id. Without it, pages go by offset. */
  readonly pagingKey: readonly C[];
  readonly referencedBy: readonly ForeignKey[];
}

/** A table's name, with its schema. */
export function qualifiedName({ schema, bareName }: Pick<Table, 'schema' | 'bareName'>): string {
  return `${schema}.${bareName}`;
}
