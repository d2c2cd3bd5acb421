import type { SearchQuery } from '@mcp-resources/server';
import { lineOfColumn, tableDocument } from './documents.ts';
import type { Table } from './table.ts';

/** The lines of the tables' documents whose names, comments or enum values match. */
export function* searchTables(root: string, tables: readonly Table[], query: SearchQuery) {
  const matches = (...texts: (string | null)[]) =>
    texts.some((text) => text && query.matches(text));
  for (const table of tables) {
    const found = table.columns.flatMap(({ name, comment, enumValues }, index) =>
      matches(name, comment, ...(enumValues ?? [])) ? lineOfColumn(index) : [],
    );
    if (matches(table.name, table.comment)) found.unshift(1);
    if (found.length === 0) continue;
    const lines = tableDocument(root, table).split('\n');
    for (const line of found) yield { params: { table: table.name }, line, text: lines[line - 1] };
  }
}
