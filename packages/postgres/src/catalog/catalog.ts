import type { Transaction } from '../database/database.ts';
import { invalid, notFound } from '../errors.ts';
import { offer, pick } from '../names.ts';
import { describe } from './describe.ts';
import { INPUTS } from './inputs.ts';
import { LINEAGE, relations, type Selection } from './relations.ts';
import type { Secrecy } from './secrecy.ts';
import { type Column, qualifiedName, type Relation, type Table } from './table.ts';

/** Changes with a table's name, columns or keys, and with what the current role may read of it. */
const FINGERPRINT = `
select concat(xmin, pg_table_is_visible(oid), relnamespace::regnamespace,
  has_schema_privilege(relnamespace, 'usage'), relhassubclass, current_schemas(false),
  array(select concat(xmin, atttypid::regtype, has_column_privilege(attrelid, attnum, 'select'),
      array(select xmin from pg_enum where enumtypid = atttypid))
    from pg_attribute where attrelid = $1 and attnum > 0),
  array(select oid from pg_constraint where conrelid = $1))
from pg_class where oid = $1`;

/** What is hidden also changes with the views and parents behind a table. */
const FINGERPRINT_WITH_ORIGINS = `
select (${FINGERPRINT}), ${LINEAGE}::text, ${INPUTS}::text from pg_class c where oid = $1`;

const MOST_REMEMBERED = 1000;

/** The tables that are served, as the role of a transaction sees them. */
export class Catalog {
  readonly #selection: Selection;
  readonly #secrecy: Secrecy | undefined;
  readonly #remembered = new Map<string, { table: Table; fingerprint?: string }>();

  constructor(selection: Selection, secrecy?: Secrecy) {
    this.#selection = selection;
    this.#secrecy = secrecy;
  }

  list({ query }: Transaction): Promise<Relation[]> {
    return relations(query, this.#selection, this.#secrecy);
  }

  /** Describing a table costs more than reading a row, so it is done again only after a change. */
  async table(transaction: Transaction, name: string): Promise<Table> {
    const { query, role } = transaction;
    const key = JSON.stringify([role, name]);
    const known = this.#remembered.get(key);
    const sql =
      known?.table.hasOrigins && this.#secrecy?.hidesAny ? FINGERPRINT_WITH_ORIGINS : FINGERPRINT;
    // Taken before the description, so that a change that comes during it shows the next time.
    const fingerprint = known && String(await query(sql, [known.table.oid]));
    if (known && known.fingerprint === fingerprint) return known.table;

    const relation = this.find(await this.list(transaction), name);
    const [table] = (await describe(query, [relation])) as [Table];
    // What a loose spelling means can change with any other table.
    if (name === table.name || name === qualifiedName(table)) {
      if (this.#remembered.size === MOST_REMEMBERED) this.#remembered.clear();
      this.#remembered.set(
        key,
        known?.table.oid === table.oid ? { table, fingerprint } : { table },
      );
    }
    return table;
  }

  /** A table that is hidden gets the same error as one that does not exist. */
  find(all: readonly Relation[], name: string): Relation {
    const relation = pick(
      all,
      name,
      ({ name }) => name,
      qualifiedName,
      ({ bareName }) => bareName,
    );
    if (relation) return relation;
    // Only names that the caller may know are offered.
    const names = this.#selection.ignorePrivileges ? [] : all.map((relation) => relation.name);
    throw notFound(`Table "${name}" not found. The tables are: ${offer(names, name)}.`);
  }
}

export function findColumn(table: Table, name: string): Column | undefined {
  return pick(table.columns, name, (column) => column.name);
}

export function demandColumn(table: Table, name: string, hint = ''): Column {
  const column = findColumn(table, name);
  if (column) return column;
  const names = offer(table.shown, name);
  throw invalid(`${table.name} has no column "${name}". Its columns are: ${names}.${hint}`);
}
