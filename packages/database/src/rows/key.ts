import type { Column, Table } from '../catalog/table.ts';
import { invalid } from '../errors.ts';

/** Each column of the key with its value, given the parts that commas divide a row's URI into. */
export function keyValues<C extends Column>(
  table: Table<C>,
  parts: readonly string[],
): [C, string][] {
  const { name, key } = table;
  if (key.length === 0)
    throw invalid(`${name} has no primary key. Filter its rows instead, as in /rows?column=value`);

  const values = key.length === 1 ? [parts.join(',')] : parts.length > 1 ? parts : splitKey(parts);
  if (values.length !== key.length) {
    throw invalid(
      `The key of ${name} is ${key.map((column) => column.name)}. Give ${key.length} values with commas between them, and write a comma within one as %2C.`,
    );
  }
  return key.map((column, index) => [column, values[index] ?? '']);
}

/** A key as one string, for completion. A client that fills in the template escapes it once more. */
export function joinKey(values: readonly string[]): string {
  if (values.length === 1) return values.join();
  return values.map((value) => value.replace(/[%,]/g, encodeURIComponent)).join(',');
}

function splitKey([joined = '']: readonly string[]): string[] {
  return joined.split(',').map((value) => value.replace(/%2[5C]/g, decodeURIComponent));
}
