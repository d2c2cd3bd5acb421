import type { Auth, Awaitable, WatchContext } from '@mcp-resources/server';
import type { Column, Table } from './catalog/table.ts';
import type { CheckedQuery } from './query/check.ts';

/** A value as a driver takes or gives it. */
export type Cell = string | number | bigint | Uint8Array | null;
/** The values of one row, in the order of the statement's columns. */
export type Row = readonly Cell[];

/** A value to show: a string, or the text of other JSON. */
export type Value = { text: string } | { json: string };

/** Binds a value, and gives the SQL that stands for it. */
export type Bind = (value: Cell) => string;

/** Who asks. A handler's context is one. */
export interface Caller {
  readonly auth: Auth | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** What a subscription is to: a row, or without a key the pages of a table. */
export interface Subject {
  readonly table: string;
  readonly key?: readonly string[] | undefined;
}

/** All that differs between databases. It is only ever handed columns that it made itself. */
export interface Dialect<C extends Column = Column> {
  /** Whose SQL the query tool takes. */
  readonly name: 'PostgreSQL' | 'SQLite';
  /** Does one request's work as its caller. After a passing fault it may run `work` again. */
  session<T>(caller: Caller, work: (session: Session<C>) => Promise<T>): Promise<T>;
  /** Whether a caller may hear of a subject, or without one of the list of tables. Absent: all may. */
  allowsSubscription?:
    | ((auth: Auth | undefined, subject?: Subject) => Promise<boolean>)
    | undefined;
  /** Tells of changes until the function that it gives is called. Absent where nothing is live. */
  watch?:
    | ((subject: Subject, context: WatchContext) => Promise<(() => unknown) | false | undefined>)
    | undefined;
}

/** The database as one caller sees it, for the length of one request. */
export interface Session<C extends Column = Column> {
  readonly syntax: Syntax<C>;
  /** Every table that the caller may see. */
  tables(): Awaitable<readonly Table<C>[]>;
  /** The one that a client's name means, as `demandTable` finds it. */
  table(name: string): Awaitable<Table<C>>;
  /** Runs one statement. Each row is an array. With `key`, it finds one row by those columns. */
  query(text: string, values: readonly Cell[], key?: readonly C[]): Promise<readonly Row[]>;

  readonly results: Results;
  /** Runs a statement that is made from `query`. Its errors are fit for the caller to read. */
  runChecked(text: string, query: CheckedQuery): Promise<readonly Row[]>;
}

/** As `Syntax`, for the results of the query tool, whose types are not known. */
export interface Results {
  select(sql: string, maxBytes: number): string;
  toValue(cell: NonNullable<Cell>): Value;
  /** SQL that must follow a table's alias. */
  readonly hint?: ((table: Table) => string | undefined) | undefined;
}

/** The pieces of SQL that are not standard, and the meaning of values and errors. */
export interface Syntax<C extends Column = Column> {
  /** The table's name, for `from`. The layer calls it `t`, and `reference` names its columns. */
  source(table: Table<C>): string;
  /** The placeholder of a bound value. They count from 1, and one may be used twice. */
  parameter(number: number): string;

  /** A column, to order by, or to compare with what `value` and `fromMark` give. */
  operand(column: C): string;
  /** A value from a key or a filter. It may throw `invalid`. */
  value(column: C, text: string, bind: Bind): string;
  /** Whether a column is null, or is not. */
  nullTest(column: C, isNull: boolean): string;
  /** Whether a column's text fits a pattern of `%`, `_` and `\`, in any letter case. */
  ilike(column: C, pattern: string, bind: Bind): string;

  /** Selects a text from which `fromMark` makes the very same value, or null for a null. */
  mark(column: C): string;
  fromMark(column: C, mark: string, bind: Bind): string;
  /** Selects a short text that stands for a long value. */
  digest(column: C): string;
  /** The number of bytes in some selected text. */
  byteLength(sql: string): string;
  /** Selects a key's value as the text that a URI would have. */
  keyText(column: C): string;
  /** What `keyText` gave, where that is not text yet. */
  toKeyText?(cell: NonNullable<Cell>): string;

  /** Selects a value to show. Of one over `maxBytes`, just enough need come to know that it is. */
  select(column: C, maxBytes: number): string;
  /** What `select` gave. */
  toValue(column: C, cell: NonNullable<Cell>): Value;

  /** What an error of `query` blames: a bound value by its number, or a type with no order. */
  blame(error: unknown): number | 'comparison' | undefined;
}
