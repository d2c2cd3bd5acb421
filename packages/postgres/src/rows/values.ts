import { readBytes, reference } from '@mcp-resources/database';
import type { Column } from '../catalog/types.ts';

/** Numbers that a JavaScript client would round. */
const LONG_NUMBERS = ['int8', 'numeric'];
/** Types whose text has the session's time zone. */
const ZONED = /^(timestamptz|tstz(multi)?range)$/;

const TIME_WITH_ZONE =
  /(?<!\d)(\d{4}-\d\d-\d\d)([T ])([\d:]{8})(\.\d+)?([+-])([\d:]+)(?![\d:]| BC)/g;
const TIME_WITHOUT_ZONE =
  /\d{4}-\d\d-\d\d([T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?(?=\s*(?:$|[",)\]}]))/gi;

/** How a column comes from the database: as its text, its bytes in hex, or JSON. */
function formOf({ category, element }: Column): 'text' | 'hex' | 'json' {
  if (category === 'A') return 'json';
  if (element === 'bytea') return 'hex';
  return category === 'S' || LONG_NUMBERS.includes(element) ? 'text' : 'json';
}

/** Selects a column. Of a value that is over `maxBytes`, only enough comes to know that it is. */
export function selectValue(column: Column, maxBytes: number, value = reference(column)): string {
  const form = formOf(column);
  if (form === 'hex') return `encode(substring(${value} for ${maxBytes}), 'hex')`;
  // A cast to text would drop the padding of a char(n).
  const isCast = form === 'text' && column.element !== 'bpchar';
  if (isCast) return `left(${value}::text, ${maxBytes})`;
  const text = form === 'text' ? `to_json(${value}) #>> '{}'` : `to_json(${value})::text`;
  // These may shrink in `toValue`, which must not hide that they were cut.
  const mayShrink = column.element === 'bytea' || ZONED.test(column.element);
  return column.canBeLong ? `left(${text}, ${(maxBytes + 1) * (mayShrink ? 2 : 1)})` : text;
}

/** What `selectValue` gave. JSON is kept as text, since parsing would round the numbers in `jsonb`. */
export function toValue(column: Column, selected: string): { text: string } | { json: string } {
  const form = formOf(column);
  if (form === 'json') return { json: toJson(column, selected) };
  return { text: form === 'hex' ? toBase64(selected) : selected };
}

export function toJson({ element }: Pick<Column, 'element'>, json: string): string {
  if (element === 'bytea') return json.replace(/\\\\x([\da-f]*)/g, (_, hex) => toBase64(hex));
  if (LONG_NUMBERS.includes(element)) return json.replace(/-?\d[\d.]*/g, '"$&"');
  if (ZONED.test(element)) return json.replace(TIME_WITH_ZONE, toUtc);
  // Only json keeps its line ends, and only between tokens.
  return json.replace(/[\r\n]/g, ' ');
}

function toUtc(
  whole: string,
  ...[date, between, time, fraction = '', sign, offset = '']: string[]
) {
  const [hours = 0, minutes = 0, seconds = 0] = offset.split(':').map(Number);
  const aheadMs = Number(`${sign}1000`) * (hours * 3600 + minutes * 60 + seconds);
  const utc = new Date(Date.parse(`${date}T${time}Z`) - aheadMs).toISOString();
  // Outside the years 1 to 9999 it keeps its zone.
  if (!/^(?!0000)\d/.test(utc)) return whole;
  const zone = between === 'T' ? '+00:00' : '+00';
  return `${utc.slice(0, 10)}${between}${utc.slice(11, 19)}${fraction}${zone}`;
}

function toBase64(hex: string): string {
  return Buffer.from(hex, 'hex').toString('base64');
}

/** A value as a client writes it, in the form that the database reads. A time without a zone is UTC. */
export function readValue(column: Column, value: string): string {
  if (formOf(column) === 'hex')
    return `\\x${Buffer.from(readBytes(column, value)).toString('hex')}`;
  if (!ZONED.test(column.element)) return value;
  return value.replace(TIME_WITHOUT_ZONE, (time, clock) => `${time}${clock ? '' : 'T00:00'}Z`);
}
