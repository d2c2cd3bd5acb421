import type { Results } from '@mcp-resources/database';
import { toJson } from '../rows/values.ts';

/** By oid, the types whose JSON is changed for a client, and the arrays of them. */
const ELEMENTS: Record<string, string | undefined> = {
  17: 'bytea',
  1001: 'bytea',
  20: 'int8',
  1016: 'int8',
  1700: 'numeric',
  1231: 'numeric',
  1184: 'timestamptz',
  1185: 'timestamptz',
  3910: 'tstzrange',
  3911: 'tstzrange',
  4534: 'tstzmultirange',
  6153: 'tstzmultirange',
};
const JSON_TYPES = ['114', '3802'];

/** No types are inferred, so each value comes after the oid of its own, under any domain. */
export const RESULTS: Results = {
  select(sql, maxBytes) {
    const type = `pg_catalog.pg_typeof(coalesce(${sql}, null))::pg_catalog.oid::pg_catalog.text`;
    // Hex shrinks as it becomes base64, which must not hide that it was cut.
    return `${type} || ' ' || pg_catalog.left(pg_catalog.to_json(${sql})::pg_catalog.text, ${2 * maxBytes + 16})`;
  },

  toValue(cell) {
    const [, oid = '', selected = ''] = /^(\d+) (.*)$/s.exec(String(cell)) ?? [];
    const json = toJson({ element: ELEMENTS[oid] ?? '' }, selected);
    if (!json.startsWith('"') || JSON_TYPES.includes(oid)) return { json };
    // A string that was cut has no end, and may stop within an escape.
    const [whole] = /^"(?:[^"\\]+|\\[^u]|\\u.{4})*/.exec(json) ?? [];
    return { text: JSON.parse(`${whole}"`) };
  },
};
