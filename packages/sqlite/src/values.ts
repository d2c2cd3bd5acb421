import type { TextDecoder } from 'node:util';
import type { Cell, Value } from '@mcp-resources/database';

/** Selects text as its bytes, and bytes as their hex, each cut a little past `maxBytes`. */
export function selectValue(sql: string, maxBytes: number, { encoding }: TextDecoder): string {
  const textBytes = encoding === 'utf-8' ? maxBytes : maxBytes * 2;
  const text = `coalesce(substr(cast(${sql} as blob), 1, ${textBytes}), x'')`;
  return `case typeof(${sql}) when 'text' then ${text} when 'blob' then hex(substr(${sql}, 1, ${maxBytes})) else ${sql} end`;
}

/** What `selectValue` gave. A number that JSON would round or cannot hold is a string. */
export function toValue(cell: NonNullable<Cell>, decoder: TextDecoder): Value {
  if (typeof cell === 'object') return { text: decoder.decode(cell) };
  if (typeof cell === 'string') return { text: Buffer.from(cell, 'hex').toString('base64') };
  const fits =
    typeof cell === 'bigint' ? Number.isSafeInteger(Number(cell)) : Number.isFinite(cell);
  return fits ? { json: `${cell}` } : { text: `${cell}` };
}
