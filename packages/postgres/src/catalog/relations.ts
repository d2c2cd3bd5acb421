import type { Query } from '../database/driver.ts';
import { unquote } from '../names.ts';
import type { Settings } from '../options.ts';
import { INPUTS } from './inputs.ts';
import type { Secrecy } from './secrecy.ts';
import type { RawRelation, Relation } from './table.ts';

export interface Selection {
  /** As the option, or `all` for every relation in every schema. */
  readonly tables: Settings['tables'] | 'all';
  /** Also what the current role may not read. */
  readonly ignorePrivileges?: boolean;
}

/** The origins of the relation `c`, itself among them. */
export const LINEAGE = `array(
  with recursive up(oid, via) as (
    select c.oid, null::name
    union
    select origin.* from up, lateral (
      select inhparent, via from pg_inherits where inhrelid = up.oid
      union all
      select attrelid, attname from pg_rewrite r
      join pg_depend on classid = 'pg_rewrite'::regclass and objid = r.oid and refclassid = 'pg_class'::regclass
      join pg_attribute on attrelid = refobjid and attnum = refobjsubid
      where ev_class = up.oid and ev_type = '1' and attname = coalesce(via, attname)) origin)
  select (select json_build_array(nspname, relname, via) from pg_class a
    join pg_namespace s on s.oid = a.relnamespace where a.oid = up.oid) from up)`;

// Partitions, the system's tables and those of extensions are served only if they are named.
const RELATIONS = `
select json_build_object(
  'oid', c.oid::text,
  'name', case when is_visible and strpos(c.relname, '.') = 0 then c.relname::text else qualified end,
  'schema', n.nspname,
  'bareName', c.relname,
  'kind', case c.relkind when 'r' then 'table' when 'p' then 'partitioned table' when 'v' then 'view'
    when 'm' then 'materialised view' else 'foreign table' end,
  'comment', obj_description(c.oid, 'pg_class'),
  'estimatedRows', case
    when row_security_active(c.oid) then null
    when c.relkind = 'p' then (
      select sum(p.reltuples::int8) from pg_partition_tree(c.oid) t join pg_class p on p.oid = t.relid
      where t.isleaf and p.reltuples >= 0)
    when c.relkind <> 'v' and c.reltuples >= 0 then c.reltuples::int8 end,
  'columns', array(
    select attname from pg_attribute
    where attrelid = c.oid and attnum > 0 and not attisdropped
      and ($3 or has_column_privilege(c.oid, attnum, 'select'))),
  'lineage', ${LINEAGE},
  'inputs', case when $4 then ${INPUTS} else '{}' end,
  'chosenBy', chosen_by
)::text
from pg_class c
join pg_namespace n on n.oid = c.relnamespace,
lateral (select
  n.nspname || '.' || c.relname as qualified,
  pg_table_is_visible(c.oid) as is_visible,
  not c.relispartition and n.nspname not in ('pg_catalog', 'information_schema') and not exists (
    select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e'
  ) as is_ordinary) facts,
lateral (select array(
  select entry from json_array_elements_text($1::json) entry
  where entry = qualified or (is_visible and entry = c.relname::text)
    or (is_ordinary and entry = n.nspname || '.*')) as chosen_by) choice
where c.relkind in ('r', 'p', 'v', 'm', 'f') and c.relpersistence <> 't'
  and ($3 or has_schema_privilege(n.oid, 'usage'))
  and case $2 when 'all' then true when 'named' then cardinality(chosen_by) > 0
    else is_ordinary and n.nspname = any(current_schemas(false)) end
order by not is_visible, n.nspname, c.relname`;

export async function rawRelations(
  query: Query,
  selection: Selection,
  withInputs = false,
): Promise<RawRelation[]> {
  const { tables, ignorePrivileges = false } = selection;
  const [mode, entries] = typeof tables === 'object' ? ['named', tables] : [tables ?? 'path', []];
  const values = [
    JSON.stringify(entries.map(unquote)),
    mode,
    String(ignorePrivileges),
    String(withInputs),
  ];
  return (await query(RELATIONS, values)).map(([json]) => JSON.parse(String(json)));
}

/** The relations of which something may be seen. */
export async function relations(
  query: Query,
  selection: Selection,
  secrecy?: Secrecy,
): Promise<Relation[]> {
  return (await rawRelations(query, selection, secrecy?.hidesAny))
    .map((raw) => {
      const { columns, lineage, inputs, chosenBy, ...relation } = raw;
      const hasOrigins = lineage.length > 1 || relation.kind.endsWith('view');
      return { ...relation, hasOrigins, shown: secrecy?.shownOf(raw) ?? columns };
    })
    .filter(({ shown }) => shown.length > 0);
}
