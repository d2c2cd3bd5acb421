import { keyValues, type Session, Statement } from '@mcp-resources/database';
import type { Table } from '../catalog/catalog.ts';
import type { Column } from '../catalog/types.ts';
import { readValue } from '../rows/values.ts';

/** The parts of a key, as a URI has them. */
export type Key = readonly string[];

/** Well within the 65,535 values that a statement may bind. */
const KEYS_AT_ONCE = 1000;

/** Keys as the triggers write them: `007` as `7`, a time in UTC, a uuid in lower case. */
export async function asWritten(session: Session<Column>, table: Table, keys: readonly Key[]) {
  const written = new Map<Key, string[]>();
  if (keys.length > 0) await session.query("set local timezone = 'UTC'", []);
  for (let start = 0; start < keys.length; start += KEYS_AT_ONCE) {
    const some = keys.slice(start, start + KEYS_AT_ONCE);
    const statement = new Statement(session);
    const rows = some.map((key) => {
      const casts = keyValues(table, key).map(([column, value]) =>
        cast(column, statement.bindFor(column, value)(readValue(column, value))),
      );
      return `(${casts})`;
    });
    const found = await statement.run(`values ${rows}`);
    for (const [index, key] of some.entries()) written.set(key, found[index]?.map(String) ?? []);
  }
  return written;
}

/** The pool's user may have no right to name a type, so only those with many spellings are. */
function cast({ category, baseType, operatorSchema }: Column, parameter: string): string {
  const isText = 'SE'.includes(category) || operatorSchema;
  return isText ? `${parameter}::text` : `${parameter}::${baseType}::text`;
}
