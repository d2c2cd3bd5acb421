import type { Column as AnyColumn } from '@mcp-resources/database';
import type { Query } from '../database/driver.ts';

/** What is known of a type. */
interface Type {
  /** The type under any domains, without a length that a cast would cut values to. */
  readonly baseType: string;
  /** The `typcategory` of the base type: `A` for arrays, `E` for enums, `S` for strings and so on. */
  readonly category: string;
  /** The `typname` under any domains and arrays. */
  readonly element: string;
  readonly elementCategory: string;
  readonly rowType: string | null;
  readonly enumValues: readonly string[] | null;
  /** For a type such as `citext`, the schema with its operators, if the search path lacks it. */
  readonly operatorSchema: string | null;
  readonly mayUseSchema: boolean;
  /** Whether an extension turns it into JSON, as PostGIS does. That fails for some values. */
  readonly castsToJson: boolean;
}

export type Column = AnyColumn & Type;

const TYPES = `
with recursive under(declared, depth, oid) as (
  select oid, 0, oid from unnest($1::oid[]) oid
  union all
  select declared, depth + 1, (
    select case when typtype = 'd' then typbasetype when typcategory = 'A' then nullif(typelem, 0) end
    from pg_type t where t.oid = under.oid)
  from under where oid is not null),
ends as (
  select declared, (array_agg(oid order by depth))[1] as base, (array_agg(oid order by depth desc))[1] as element
  from under where (select typtype from pg_type t where t.oid = under.oid) <> 'd' group by declared)
select declared::text, json_build_object(
  'baseType', format_type(base, -1),
  'category', (select typcategory from pg_type where oid = base),
  'element', e.typname,
  'elementCategory', e.typcategory,
  'rowType', nullif(e.typrelid, 0)::text,
  'enumValues', (select json_agg(enumlabel order by enumsortorder) from pg_enum where enumtypid = element),
  'operatorSchema', case when base = element and e.typtype = 'b' and nspname <> all(current_schemas(true)) then nspname end,
  'mayUseSchema', has_schema_privilege(n.oid, 'usage'),
  'castsToJson', exists (select from pg_cast where castsource = element and casttarget = 'json'::regtype
    and nspname <> 'pg_catalog')
)::text
from ends join pg_type e on e.oid = element join pg_namespace n on n.oid = e.typnamespace`;

/** Types whose values are always short. */
const SHORT = /^(bool|int[248]|float[48]|uuid|date|time(stamp)?(tz)?|interval)$/;
/** The categories of types that have an order, and the types outside them that do. */
const ORDERED_CATEGORIES = 'BDEINRSTV';
const ORDERED_TYPES = ['uuid', 'bytea', 'jsonb'];
const KINDS: Record<string, Column['kind']> = { B: 'boolean', D: 'time', T: 'time', N: 'number' };

/** What a column has from its type. */
export type TypeFacts = Type & Pick<Column, 'kind' | 'canBeLong' | 'isOrdered'>;

/** By the oid of each type. */
export async function readTypes(query: Query, oids: Iterable<string>) {
  const rows = await query(TYPES, [`{${[...oids]}}`]);
  return new Map(rows.map(([oid, json]) => [oid, toFacts(JSON.parse(String(json)))]));
}

function toFacts(type: Type): TypeFacts {
  const { category, element } = type;
  return {
    ...type,
    kind: kindOf(type),
    canBeLong: category === 'A' || !(category === 'E' || SHORT.test(element)),
    isOrdered: ORDERED_CATEGORIES.includes(category) || ORDERED_TYPES.includes(element),
  };
}

function kindOf({ category, element, elementCategory }: Type): Column['kind'] {
  if (category === 'S' || element === 'regclass') return 'text';
  if (category === 'A') return elementCategory === 'N' ? 'number' : 'other';
  return /^int[248]$/.test(element) ? 'integer' : (KINDS[category] ?? 'other');
}
