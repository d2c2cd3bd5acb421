import { hiding } from './catalog/hiding.ts';
import { rawRelations, relations } from './catalog/relations.ts';
import { Secrecy } from './catalog/secrecy.ts';
import { isNamed, qualifiedName, type RawRelation } from './catalog/table.ts';
import type { Query } from './database/driver.ts';
import { obstacles } from './live/obstacles.ts';
import { offer, unquote } from './names.ts';
import type { Settings } from './options.ts';

/** Holds the options to the database. A slip throws, and what only deserves a warning is returned. */
export async function checkAgainstDatabase(query: Query, settings: Settings): Promise<string[]> {
  const { tables = [], hideColumns, as, live } = settings;
  const selection = { tables: settings.tables, ignorePrivileges: Boolean(as) };
  const warnings: string[] = [];
  const secrecy = new Secrecy(settings, (warning) => warnings.push(warning));

  if (tables.length + hideColumns.length > 0) {
    const served = tables.length > 0 ? await rawRelations(query, selection) : [];
    const all = await rawRelations(query, { tables: 'all', ignorePrivileges: true });
    for (const entry of tables) {
      const name = unquote(entry);
      // A caller's role may have a search path of its own.
      if (!as || !all.some(({ bareName }) => bareName === name)) checkTable(name, served, all);
    }
    warnings.push(...hideColumns.flatMap((pattern) => checkHiding(pattern, all)));
    checkParents(secrecy, all);
  }

  if (!live && hideColumns.length === 0) return warnings;
  const shown = await relations(query, selection, secrecy);
  return live ? [...warnings, ...(await obstacles(query, shown, settings))] : warnings;
}

function checkTable(name: string, served: RawRelation[], all: RawRelation[]): void {
  if (served.some(({ chosenBy, columns }) => chosenBy.includes(name) && columns.length > 0)) return;
  if (all.some((relation) => isNamed(relation, name)))
    throw new Error(`tables names ${name}, which the pool's user may not read`);
  const own = all.filter(({ schema }) => !['pg_catalog', 'information_schema'].includes(schema));
  const names = own.map((relation) => relation.name);
  throw new Error(`tables names ${name}, which does not exist. There are: ${offer(names, name)}`);
}

/** A parent's rows include those of its children and partitions, with the columns that they inherit. */
function checkParents(secrecy: Secrecy, all: RawRelation[]): void {
  const byName = new Map(all.map((relation) => [qualifiedName(relation), relation]));
  for (const child of all.filter(({ kind }) => !kind.endsWith('view'))) {
    for (const [schema, bareName] of child.lineage) {
      const parent = byName.get(qualifiedName({ schema, bareName }));
      if (!parent || parent === child) continue;
      const column = parent.columns.find(
        (name) => secrecy.names(child, name) && !secrecy.names(parent, name),
      );
      if (column === undefined) continue;
      throw new Error(
        `hideColumns hides ${child.name}.${column}, which its parent would still show. Hide ${parent.name}.${column}.`,
      );
    }
  }
}

/** Misspelt, a pattern would leave a secret in view. With a * it may be meant for tables to come. */
function checkHiding(pattern: string, all: RawRelation[]): string[] {
  const hides = hiding(pattern);
  if (all.some(({ lineage, columns }) => columns.some((name) => hides(lineage, name)))) return [];
  const problem = `hideColumns names ${pattern}, which matches no column`;
  if (!pattern.includes('*')) throw new Error(problem);
  return [problem];
}
