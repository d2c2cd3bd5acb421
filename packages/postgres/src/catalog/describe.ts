import type { Query } from '../database/driver.ts';
import type { Column, ForeignKey, Relation, Table } from './table.ts';

interface Details {
  readonly columns: readonly Column[];
  readonly constraints: readonly (ForeignKey & {
    /** Primary, unique, foreign, or a foreign key of the other table's that refers to this one. */
    readonly type: 'p' | 'u' | 'f' | 'referenced';
  })[];
}

const names = (table: string, numbers: string) => `array(
  select attname from unnest(${numbers}) with ordinality k(number, place)
  join pg_attribute on attrelid = ${table} and attnum = k.number order by place)`;

// The keys of a table that others inherit from do not hold across their rows, so they are left out.
const DETAILS = `
select json_build_object(
  'columns', array(
    select (
      with recursive under(depth, oid) as (
        select 0, a.atttypid
        union all
        select depth + 1, case t.typtype when 'd' then t.typbasetype else t.typelem end
        from under join pg_type t using (oid) where t.typtype = 'd' or t.typcategory = 'A'),
      types as (select depth, t.* from under join pg_type t using (oid) where t.typtype <> 'd')
      select json_build_object(
        'name', a.attname,
        'type', format_type(a.atttypid, a.atttypmod),
        'isNullable', not a.attnotnull,
        'comment', col_description(a.attrelid, a.attnum),
        'baseType', format_type(base.oid, -1),
        'category', base.typcategory,
        'element', element.typname,
        'enumValues', (select json_agg(enumlabel order by enumsortorder) from pg_enum where enumtypid = element.oid))
      from (select * from types order by depth limit 1) base, (select * from types order by depth desc limit 1) element)
    from pg_attribute a where a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped order by a.attnum),
  'constraints', array(
    select json_build_object('type', type, 'columns', ${names('c.oid', 'own')},
      'other', other::text, 'otherColumns', ${names('other', 'others')})
    from (
      select conname, contype::text, conkey, confrelid, confkey from pg_constraint
      where conrelid = c.oid and (contype = 'f' or contype in ('p', 'u') and not exists (
        select from pg_inherits join pg_class p on p.oid = inhparent where p.oid = c.oid and p.relkind = 'r'))
      union all
      select conname, 'referenced', confkey, conrelid, conkey from pg_depend d
      join pg_constraint k on k.oid = d.objid and d.classid = 'pg_constraint'::regclass
      where d.refclassid = 'pg_class'::regclass and d.refobjid = c.oid and d.refobjsubid = confkey[1]
        and confrelid = c.oid
      group by k.oid, conname, confkey, conrelid, conkey
    ) k(name, type, own, other, others) order by name)
)::text
from unnest($1::oid[]) with ordinality c(oid, place) order by place`;

export async function describe(query: Query, relations: readonly Relation[]): Promise<Table[]> {
  const rows = await query(DETAILS, [`{${relations.map(({ oid }) => oid)}}`]);
  return relations.map((relation, index) => toTable(relation, JSON.parse(String(rows[index]))));
}

function toTable(relation: Relation, details: Details): Table {
  const isShown = (name: string) => relation.shown.includes(name);
  const columns = details.columns.filter(({ name }) => isShown(name));
  const ofType = (wanted: string) =>
    details.constraints.filter(({ type, columns }) => type === wanted && columns.every(isShown));
  const key = ofType('p')[0]?.columns ?? [];
  return {
    ...relation,
    columns,
    key: key.flatMap((name) => columns.filter((column) => column.name === name)),
    uniqueKeys: ofType('u').map(({ columns }) => columns),
    references: ofType('f'),
    referencedBy: ofType('referenced'),
  };
}
