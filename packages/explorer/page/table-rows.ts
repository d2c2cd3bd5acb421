import type { ReadResourceResult } from '@mcp-resources/protocol';
import { request } from './client.ts';
import { make } from './dom.ts';
import { itemsOf, membersOf, textOf } from './json.ts';
import { linkTo } from './links.ts';
import { plainText } from './text.ts';

/** A page of rows, after the URI of its table. */
const PAGE = /^([^?]+:\/\/tables\/[^/?]+)\/rows\/?(?:\?|$)/;

type Cell = Node | string;

/** A table of values, each given as JSON so that it keeps every digit. */
export function tableOf(columns: string[], rows: Cell[][]): HTMLElement {
  const head = make('tr', {}, ...columns.map((name) => make('th', {}, name)));
  const body = rows.map((cells) => make('tr', {}, ...cells.map((cell) => make('td', {}, cell))));
  const table = make('table', {}, make('thead', {}, head), make('tbody', {}, ...body));
  return make('div', { className: 'rows', tabIndex: 0 }, table);
}

export const cellOf = (json: string): Cell =>
  json.startsWith('"') ? textOf(json) : make('span', { className: 'literal' }, json);

/** The notes of a result, which say what was cut. */
export const notesOf = (result: Map<string, string>) =>
  itemsOf(result.get('notes') ?? '[]').map((note) => make('p', {}, textOf(note)));

/** Shows a database's page of rows as a table, with a link to each row. Gives nothing for other contents. */
export async function rowsFigure(
  uri: string,
  [part]: ReadResourceResult['contents'],
  signal: AbortSignal,
): Promise<HTMLElement | undefined> {
  const [, tableUri] = PAGE.exec(uri) ?? [];
  if (!tableUri || !part || !('text' in part) || !part.text.startsWith('{"rows":'))
    return undefined;
  const page = membersOf(part.text);
  const rows = itemsOf(page.get('rows') ?? '[]').map(membersOf);
  const columns = [...(rows[0]?.keys() ?? [])];
  const key = await primaryKeyOf(tableUri, signal);

  const link = (uri: string, text: Cell) => make('a', { href: linkTo({ uri }) }, text);
  const hasKey = key.every((name) => columns.includes(name));
  const cellsOf = (row: Map<string, string>) => {
    const values = key.map((name) => encodeURIComponent(textOf(row.get(name) ?? '')));
    return Array.from(row, ([name, json]) =>
      hasKey && key.includes(name)
        ? link(`${tableUri}/rows/${values.join()}`, textOf(json))
        : cellOf(json),
    );
  };
  const next = page.get('next');
  return make(
    'figure',
    {},
    make('figcaption', {}, countOf(rows), link(tableUri, 'About the table')),
    tableOf(columns, rows.map(cellsOf)),
    ...notesOf(page),
    ...(next ? [make('p', {}, link(textOf(next), 'Next page'))] : []),
    make('details', {}, make('summary', {}, 'As a model reads it'), plainText(part.text)),
  );
}

export const countOf = ({ length }: unknown[]) => `${length} ${length === 1 ? 'row' : 'rows'}`;

/** Without it the rows are still shown, and only lack their links. */
async function primaryKeyOf(uri: string, signal: AbortSignal): Promise<string[]> {
  try {
    const { contents } = await request<{ contents: [{ text: string }] }>(
      'resources/read',
      { uri },
      { signal },
    );
    return JSON.parse(contents[0].text).primaryKey ?? [];
  } catch {
    return [];
  }
}
