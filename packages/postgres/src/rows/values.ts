import type { Column } from '../catalog/table.ts';
import type { Row } from '../database/driver.ts';
import { invalid } from '../errors.ts';
import { reference } from './statement.ts';

/** Types whose values are always short. */
const SHORT = /^(bool|int[248]|float[48]|uuid|date|time(stamp)?(tz)?|interval)$/;
/** Numbers that a JavaScript client would round. */
const LONG_NUMBERS = ['int8', 'numeric'];
const BASE64 = /^(?:[\w+/-]{4})*(?:[\w+/-]{2}(?:==)?|[\w+/-]{3}=?)?$/;

function canBeLong({ category, element }: Column): boolean {
  return category === 'A' || !(category === 'E' || SHORT.test(element));
}

/** How a column comes from the database: as its text, its bytes in hex, or JSON. */
function formOf({ category, element }: Column): 'text' | 'hex' | 'json' {
  if (category === 'A') return 'json';
  if (element === 'bytea') return 'hex';
  return category === 'S' || LONG_NUMBERS.includes(element) ? 'text' : 'json';
}

/** Selects a column. Of a value that is over `maxBytes`, only enough comes to know that it is. */
export function selectValue(column: Column, maxBytes: number): string {
  const value = reference(column);
  const form = formOf(column);
  if (form === 'hex') return `encode(substring(${value} for ${maxBytes}), 'hex')`;
  // A cast to text would drop the padding of a char(n).
  const isCast = form === 'text' && column.element !== 'bpchar';
  if (isCast) return `left(${value}::text, ${maxBytes})`;
  const text = form === 'text' ? `to_json(${value}) #>> '{}'` : `to_json(${value})::text`;
  return canBeLong(column) ? `left(${text}, ${maxBytes + 1})` : text;
}

/** A row as JSON. It is put together as text, since parsing would round the numbers in `jsonb`. */
export function writeRow(
  columns: readonly Column[],
  row: Row,
  maxBytes: number,
): { json: string; cut: Column[] } {
  const cut: Column[] = [];
  const members = columns.map((column, index) => {
    const selected = row[index] ?? null;
    let json = selected === null ? 'null' : toJson(column, selected);
    // An array of bytes shrinks as it becomes base64, which must not hide that it was cut.
    const size = Math.max(
      Buffer.byteLength(json),
      formOf(column) === 'json' ? (selected?.length ?? 0) : 0,
    );
    if (canBeLong(column) && size > maxBytes) {
      cut.push(column);
      json = JSON.stringify({ cut: true, start: startOf(column, json, maxBytes) });
    }
    return `${JSON.stringify(column.name)}:${json}`;
  });
  return { json: `{${members.join(',')}}`, cut };
}

function toJson(column: Column, selected: string): string {
  const form = formOf(column);
  if (form === 'text') return JSON.stringify(selected);
  if (form === 'hex') return `"${toBase64(selected)}"`;
  if (column.element === 'bytea')
    return selected.replace(/\\\\x([\da-f]*)/g, (_, hex) => toBase64(hex));
  if (LONG_NUMBERS.includes(column.element)) return selected.replace(/-?\d[\d.]*/g, '"$&"');
  // Only json keeps its line ends, and only between tokens.
  return selected.replace(/[\r\n]+/g, ' ');
}

/** So short that it fits even if every character needs an escape, and whole in base64 or UTF-16. */
function startOf(column: Column, json: string, maxBytes: number): string {
  const text: string = formOf(column) === 'json' ? json : JSON.parse(json);
  return text.slice(0, (maxBytes >> 5) * 4).replace(/[\ud800-\udbff]$/, '');
}

function toBase64(hex: string): string {
  return Buffer.from(hex, 'hex').toString('base64');
}

/** A value as a client writes it, in the form that the database reads. */
export function readValue(column: Column, value: string): string {
  if (formOf(column) !== 'hex') return value;
  if (!BASE64.test(value)) throw invalid(`"${value}" is not base64, which ${column.name} needs.`);
  return `\\x${Buffer.from(value, 'base64').toString('hex')}`;
}

/** The bytes that each value may take, so that one row of these columns fits in `maxBytes`. */
export function valueRoom(columns: readonly Column[], maxBytes: number): number {
  const perMember = 40;
  const rest = columns.reduce((sum, { name }) => sum + Buffer.byteLength(name) + perMember, 0);
  const sharers = columns.filter(canBeLong).length || 1;
  return Math.max(perMember * 2, Math.floor((maxBytes - rest) / sharers));
}
