import type { Column } from '../catalog/table.ts';
import type { Row, Syntax, Value } from '../dialect.ts';
import { invalid } from '../errors.ts';

/** A value as JSON. One over `maxBytes` is cut. */
export function writeValue(value: Value, maxBytes: number): { json: string; isCut: boolean } {
  const json = 'json' in value ? value.json : JSON.stringify(value.text);
  if (Buffer.byteLength(json) <= maxBytes) return { json, isCut: false };
  const start = startOf('text' in value ? value.text : json, maxBytes);
  return { json: JSON.stringify({ cut: true, start }), isCut: true };
}

/** A row as JSON, and the columns that were cut. It is joined as text, since parsing would round. */
export function writeRow(syntax: Syntax, columns: readonly Column[], row: Row, maxBytes: number) {
  const cut: Column[] = [];
  const members = columns.map((column, index) => {
    const cell = row[index] ?? null;
    const value = cell === null ? { json: 'null' } : syntax.toValue(column, cell);
    const { json, isCut } = writeValue(value, column.canBeLong ? maxBytes : Infinity);
    if (isCut) cut.push(column);
    return `${JSON.stringify(column.name)}:${json}`;
  });
  return { json: `{${members.join(',')}}`, cut };
}

/** So short that it fits even if every character needs an escape, and whole in base64 or UTF-16. */
function startOf(text: string, maxBytes: number): string {
  return text.slice(0, (maxBytes >> 5) * 4).replace(/[\ud800-\udbff]$/, '');
}

/** The bytes that each value may take, so that one row of these columns fits in `maxBytes`. */
export function valueRoom(
  columns: readonly Pick<Column, 'name' | 'canBeLong'>[],
  maxBytes: number,
): number {
  const perMember = 40;
  const rest = columns.reduce((sum, { name }) => sum + Buffer.byteLength(name) + perMember, 0);
  const sharers = columns.filter(({ canBeLong }) => canBeLong).length || 1;
  return Math.max(perMember * 2, Math.floor((maxBytes - rest) / sharers));
}

const BASE64 = /^(?:[\w+/-]{4})*(?:[\w+/-]{2}(?:==)?|[\w+/-]{3}=?)?$/;

/** The bytes that a client wrote in a key or a filter. */
export function readBytes(column: Column, text: string): Uint8Array {
  if (!BASE64.test(text)) throw invalid(`"${text}" is not base64, which ${column.name} needs.`);
  return Buffer.from(text, 'base64');
}
