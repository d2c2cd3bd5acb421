import { type CheckedQuery, invalid, type Session } from '@mcp-resources/database';
import type { Table } from '../catalog/catalog.ts';

const LOOKED_UP =
  /^(reg(class|collation|config|database|dictionary|namespace|oper(ator)?|proc(edure)?|role|type)|aclitem)$/;

/** Postgres gives lower oids only to what it comes with. */
const FIRST_USER_OID = 16_384;

/**
 * What a listed name could reach besides Postgres's own code: a function, an operator, a type (since
 * `age(x)` is a cast where a domain has that name), or a cast or a domain's check that calls a function.
 */
const CANDIDATES = `
select 'pg_proc', oid::text, pronamespace::text, 'function ' || proname::text from pg_catalog.pg_proc
where proname = any($1::name[]) and oid >= ${FIRST_USER_OID}
union all
select 'pg_type', oid::text, typnamespace::text, 'function ' || typname::text from pg_catalog.pg_type
where typname = any($1::name[]) and oid >= ${FIRST_USER_OID} and typrelid = 0
union all
select 'pg_operator', oid::text, oprnamespace::text, 'operator ' || oprname::text from pg_catalog.pg_operator
where oprname = any($2::name[]) and oid >= ${FIRST_USER_OID}
union all
select 'pg_cast', oid::text, '', '' from pg_catalog.pg_cast
where oid >= ${FIRST_USER_OID} and castfunc >= ${FIRST_USER_OID}
union all
select 'pg_constraint', oid::text, '', '' from pg_catalog.pg_constraint where contypid >= ${FIRST_USER_OID}`;

const notOfAnExtension = (catalog: string, oid: string) => `not exists (
  select from pg_catalog.pg_depend where classid = ${catalog} and objid = ${oid} and deptype = 'e')`;

/**
 * The first of the candidates that is reachable and no extension's. A cast that Postgres may apply
 * unasked is reached through any column that holds one of its types, and between two built-in types
 * through anything. So is a domain's check, as in `array[column] = '{x}'`, and one that calls a
 * function that may read tables would tell what they hold.
 */
const REACHED = `
with recursive own_casts as (
  select * from pg_catalog.pg_cast where oid >= ${FIRST_USER_OID} and castfunc >= ${FIRST_USER_OID}
    and ${notOfAnExtension(`'pg_catalog.pg_proc'::regclass`, 'castfunc')}),
held(name, type) as (
  select attname, atttypid from pg_catalog.pg_attribute
  where attrelid::text || ' ' || attname::text = any($4::text[]) and attrelid = any($3::oid[])
  union
  select name, part from held join pg_catalog.pg_type t on t.oid = type, lateral (
    select t.typbasetype union all select t.typelem
    union all select atttypid from pg_catalog.pg_attribute where attrelid = t.typrelid and attnum > 0
    union all select rngsubtype from pg_catalog.pg_range where t.oid in (rngtypid, rngmultitypid)) parts(part)
  where part >= ${FIRST_USER_OID})
select what from pg_catalog.json_to_recordset($1::json) c(catalog text, id oid, schema text, what text)
join pg_catalog.pg_namespace n on n.oid::text = c.schema and nspname = any(pg_catalog.current_schemas(true))
where ${notOfAnExtension(`('pg_catalog.' || catalog)::regclass`, 'id')}
union all
select 'cast to ' || typname::text from own_casts join pg_catalog.pg_type t on casttarget in (t.oid, t.typarray)
where typname = any($2::name[]) and t.oid < ${FIRST_USER_OID}
union all
select 'column ' || name::text from held join own_casts on type in (castsource, casttarget)
where castcontext <> 'e' and type >= ${FIRST_USER_OID}
union all
select 'column ' || name::text from held
join pg_catalog.pg_constraint c on contypid = type
join pg_catalog.pg_depend d on d.classid = 'pg_catalog.pg_constraint'::regclass and d.objid = c.oid
left join pg_catalog.pg_operator o on d.refclassid = 'pg_catalog.pg_operator'::regclass and o.oid = d.refobjid
join pg_catalog.pg_proc p
  on p.oid = case when d.refclassid = 'pg_catalog.pg_proc'::regclass then d.refobjid else oprcode::oid end
where provolatile <> 'i' and p.oid >= ${FIRST_USER_OID}
  and ${notOfAnExtension(`'pg_catalog.pg_proc'::regclass`, 'p.oid')}
union all
select 'cast from ' || pg_catalog.format_type(castsource, null) || ' to ' || pg_catalog.format_type(casttarget, null)
  || ', which any query may need,' from own_casts
where castcontext <> 'e' and castsource < ${FIRST_USER_OID} and casttarget < ${FIRST_USER_OID}
order by 1 limit 1`;

/** A constant beside a `regclass` is looked up, so `coalesce(column, '16390')` names a hidden table. */
export function refuseLookups(tables: Iterable<Table>, { uses }: CheckedQuery): void {
  for (const { id, columns } of tables)
    for (const { name, element } of columns)
      if (LOOKED_UP.test(element) && uses.columns.has(`${id} ${name}`))
        throw invalid(`The column ${name} is not offered here, since its type is ${element}.`);
}

/** Refuses a query that could run code of the database's users, which may read anything. */
export async function refuseOverloads(session: Pick<Session, 'query'>, { uses }: CheckedQuery) {
  const found = await session.query(CANDIDATES, [array(uses.functions), array(uses.operators)]);
  if (found.length === 0) return;

  const candidates = found.map(([catalog, id, schema, what]) => ({ catalog, id, schema, what }));
  const tables = [...uses.tables];
  const [[what] = []] = await session.query(REACHED, [
    JSON.stringify(candidates),
    array(uses.types),
    array(tables.map(({ id }) => id)),
    array(uses.columns),
  ]);
  if (what)
    throw invalid(
      `The ${what} is not offered here, since it could run code that this database defines.`,
    );
}

function array(items: Iterable<string>): string {
  return `{${[...items].map((item) => `"${item.replace(/["\\]/g, '\\$&')}"`)}}`;
}
