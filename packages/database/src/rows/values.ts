import type { Column } from '../catalog/table.ts';
import type { Row, Syntax } from '../dialect.ts';
import { invalid } from '../errors.ts';

/** Each of a row's values as JSON, and the columns in which one was over `maxBytes`, and so was cut. */
export function writeValues<C extends Column>(
  syntax: Syntax<C>,
  columns: readonly C[],
  row: Row,
  maxBytes: number,
): { values: string[]; cut: C[] } {
  const cut: C[] = [];
  const values = columns.map((column, index) => {
    const cell = row[index] ?? null;
    if (cell === null) return 'null';
    const value = syntax.toValue(column, cell);
    const json = 'json' in value ? value.json : JSON.stringify(value.text);
    if (!column.canBeLong || Buffer.byteLength(json) <= maxBytes) return json;
    cut.push(column);
    return JSON.stringify({
      cut: true,
      start: startOf('text' in value ? value.text : json, maxBytes),
    });
  });
  return { values, cut };
}

/** A row as JSON. It is put together as text, since parsing would round long numbers. */
export function writeRow(syntax: Syntax, columns: readonly Column[], row: Row, maxBytes: number) {
  const { values, cut } = writeValues(syntax, columns, row, maxBytes);
  const members = columns.map(({ name }, index) => `${JSON.stringify(name)}:${values[index]}`);
  return { json: `{${members.join(',')}}`, cut };
}

/** So short that it fits even if every character needs an escape, and whole in base64 or UTF-16. */
function startOf(text: string, maxBytes: number): string {
  return text.slice(0, (maxBytes >> 5) * 4).replace(/[\ud800-\udbff]$/, '');
}

/** The bytes that each value may take, so that one row of these columns fits in `maxBytes`. */
export function valueRoom(columns: readonly Column[], maxBytes: number): number {
  const perMember = 40;
  const rest = columns.reduce((sum, { name }) => sum + Buffer.byteLength(name) + perMember, 0);
  const sharers = columns.filter(({ canBeLong }) => canBeLong).length || 1;
  return Math.max(perMember * 2, Math.floor((maxBytes - rest) / sharers));
}

const BASE64 = /^(?:[\w+/-]{4})*(?:[\w+/-]{2}(?:==)?|[\w+/-]{3}=?)?$/;

/** The bytes that a client wrote in a key or a filter. */
export function readBytes(column: Column, text: string): Buffer {
  if (!BASE64.test(text)) throw invalid(`"${text}" is not base64, which ${column.name} needs.`);
  return Buffer.from(text, 'base64');
}
