import { offer } from '../names.ts';
import type { Settings } from '../options.ts';
import type { Warnings } from '../warnings.ts';
import { findTable } from './lookup.ts';
import { type ColumnPattern, columnPattern, looksSecret } from './patterns.ts';
import { type Column, qualifiedName, type RawTable, type Table } from './table.ts';
import { toTables } from './visible.ts';

/** Why a column is hidden: `hideColumns` says so, or it looks secret. */
type Cause = 'option' | 'name';

/** How a view could give a hidden column away. */
interface Leak {
  readonly cause: Cause;
  readonly how: string;
}

const SHOW = 'name it in showColumns (in the command, --show-column)';
const TRUST =
  'name it in trustViews (in the command, --trust-view), and hide any of its columns that would give a hidden one away';

/** Hides columns, and what is made from them. One serves a module for as long as it runs. */
export class Secrecy {
  readonly #settings: Settings;
  readonly #warnings: Warnings;
  readonly #hidden: readonly ColumnPattern[];
  readonly #shown: readonly ColumnPattern[];
  /** By id, so that a hidden column stays so under a new name. */
  readonly #remembered = new Map<string, Cause>();

  constructor(settings: Settings, warnings: Warnings) {
    this.#settings = settings;
    this.#warnings = warnings;
    this.#hidden = settings.hideColumns.map(columnPattern);
    this.#shown = settings.showColumns.map(columnPattern);
  }

  /** At the start, with every table of the database: throws for an entry that would not do its job. */
  check(all: readonly RawTable[]): void {
    for (const option of ['hideColumns', 'showColumns'] as const)
      for (const entry of this.#settings[option]) checkEntry(option, entry, all);

    const graph = new Graph(all);
    const isNamed = (table: RawTable, column: string) => graph.matches(this.#hidden, table, column);
    for (const child of all) {
      for (const column of child.columns) this.#causeOf(graph, child, column.name);
      // A parent's rows include those of its children and partitions.
      for (const parent of graph.parentsOf(child)) {
        const bare = parent.columns.find(
          ({ name }) => isNamed(child, name) && !isNamed(parent, name),
        );
        if (!bare) continue;
        throw new Error(
          `hideColumns hides ${child.name}.${bare.name}, which its parent would still show. Hide ${parent.name}.${bare.name}.`,
        );
      }
    }
  }

  /** The served tables of which something may be seen. What is left out unasked is warned of. */
  apply<C extends Column>(all: readonly RawTable<C>[]): Table<C>[] {
    const graph = new Graph(all);
    const trusted = new Set(this.#settings.trustViews.map((name) => findTable(all, name)));
    const leaks = new Map<RawTable, Leak | undefined>();
    const secret: string[] = [];
    const shown = new Map<RawTable<C>, C[]>();

    for (const table of all.filter(({ isServed }) => isServed)) {
      const readable = table.columns.filter(({ name }) => !table.unreadable.includes(name));
      const causes = readable.map(({ name }) => this.#causeOf(graph, table, name));
      const leak = trusted.has(table) ? undefined : this.#leakOf(graph, table, leaks);
      if (leak) {
        if (readable.length > 0) this.#warnOfView(table, leak);
        continue;
      }
      const columns = readable.filter((_, index) => !causes[index]);
      if (columns.length > 0) shown.set(table, columns);
      for (const [index, { name }] of readable.entries())
        if (causes[index] === 'name')
          secret.push(`${table.name}.${name}${loss(table, name, columns)}`);
    }
    this.#warnings.addList(
      'secret',
      secret,
      (names) =>
        `Hidden, because their names look secret: ${names.join(', ')}. To serve one, ${SHOW}.`,
    );
    return toTables(shown);
  }

  #causeOf(graph: Graph, table: RawTable, name: string, via: string[] = []): Cause | undefined {
    const origins = graph.originsOf(table, name);
    const [own] = origins;
    // Inputs that are read generously from a definition's text may go round.
    if (!own || via.includes(name)) return undefined;
    const causes = origins.flatMap(({ table, column }) => [
      this.#hidden.some((hides) => hides(table, name)) ? 'option' : undefined,
      looksSecret(column, table.bareName) ? 'name' : undefined,
      this.#remembered.get(column.id),
      ...column.computedFrom.map((input) => this.#causeOf(graph, table, input, [...via, name])),
      ...graph.fieldsOf(column).map(({ type, field }) => this.#causeOf(graph, type, field)),
    ]);
    const isSecret = causes.includes('name') && !graph.matches(this.#shown, table, name);
    const cause = causes.includes('option') ? 'option' : isSecret ? 'name' : undefined;
    if (cause) this.#remembered.set(own.column.id, cause);
    return cause;
  }

  /** The catalogue says which columns a view reads, but not what it makes of them. */
  #leakOf(graph: Graph, view: RawTable, known: Map<RawTable, Leak | undefined>): Leak | undefined {
    if (known.has(view)) return known.get(view);
    // Views can be made to read each other.
    known.set(view, undefined);
    const leaks = graph.readsOf(view).flatMap(({ table, columns }) => [
      ...columns.flatMap((name): Leak[] => {
        const cause = this.#causeOf(graph, table, name);
        const how = `reads the hidden column ${qualifiedName(table)}.${name}`;
        return cause ? [{ cause, how }] : [];
      }),
      ...[this.#leakOf(graph, table, known) ?? []].flat(),
    ]);
    if (view.copiesFrom)
      leaks.push({
        cause: 'option',
        how: `shows ${view.copiesFrom}, which can hold hidden values`,
      });
    if (view.unknownRead && this.#hidden.length > 0)
      leaks.push({ cause: 'option', how: `${view.unknownRead}, which could read a hidden column` });
    const leak = leaks.find(({ cause }) => cause === 'option') ?? leaks[0];
    known.set(view, leak);
    return leak;
  }

  #warnOfView(view: RawTable, { cause, how }: Leak): void {
    const other = cause === 'name' ? ` Or, if that column is no secret, ${SHOW}.` : '';
    this.#warnings.add(
      `The view ${qualifiedName(view)} is left out, because it ${how}. To serve it, ${TRUST}.${other}`,
    );
  }
}

/** What goes with a hidden column, given those that are left. */
function loss(table: RawTable, column: string, left: readonly Column[]): string {
  if (left.length === 0) return ` (so the table ${table.name} is left out)`;
  return table.primaryKey.includes(column) ? ` (so ${table.name} is served without its key)` : '';
}

/** Misspelt, an entry would leave a secret in view. */
function checkEntry(option: string, entry: string, all: readonly RawTable[]): void {
  const matches = columnPattern(entry);
  if (all.some((table) => table.columns.some(({ name }) => matches(table, name)))) return;
  const names = new Set(all.flatMap(({ columns }) => columns.map(({ name }) => name)));
  const near = offer([...names], entry.split('.').at(-1), 5);
  throw new Error(`${option} names ${entry}, which matches no column. There are: ${near}`);
}

/** Follows columns from table to table. */
class Graph {
  readonly #byId: ReadonlyMap<string, RawTable>;

  constructor(all: readonly RawTable[]) {
    this.#byId = new Map(all.map((table) => [table.id, table]));
  }

  parentsOf({ parents }: RawTable): RawTable[] {
    return parents.flatMap((id) => this.#byId.get(id) ?? []);
  }

  readsOf({ reads }: RawTable): { table: RawTable; columns: readonly string[] }[] {
    return reads.flatMap(({ table: id, columns }) => {
      const table = this.#byId.get(id);
      return table ? [{ table, columns }] : [];
    });
  }

  fieldsOf({ rowType }: Column): { type: RawTable; field: string }[] {
    const type = rowType && this.#byId.get(rowType);
    return type ? type.columns.map(({ name }) => ({ type, field: name })) : [];
  }

  /** A column itself, and then those of its name that it inherits, or that its view reads. */
  originsOf(start: RawTable, name: string): { table: RawTable; column: Column }[] {
    const origins = [];
    const tables = new Set([start]);
    for (const table of tables) {
      const column = table.columns.find((column) => column.name === name);
      if (!column) continue;
      origins.push({ table, column });
      for (const parent of this.parentsOf(table)) tables.add(parent);
      for (const read of this.readsOf(table))
        if (read.columns.includes(name)) tables.add(read.table);
    }
    return origins;
  }

  matches(patterns: readonly ColumnPattern[], start: RawTable, name: string): boolean {
    return patterns.some((matches) =>
      this.originsOf(start, name).some(({ table }) => matches(table, name)),
    );
  }
}
