// What is asked of the catalogue. In each piece, `c` is a row of pg_class. None takes a lock on
// a table, as pg_partition_tree would, so a migration holds up only the reads of its own table.

/** The oids of `root` and all its partitions. */
export const partitionsOf = (root: string) => `(
  with recursive down(oid) as (
    select ${root}
    union all
    select inhrelid from down join pg_inherits on inhparent = down.oid
    where (select relkind from pg_class where oid = down.oid) = 'p')
  table down)`;

const IS_VIEW = `c.relkind in ('v', 'm')`;

/** For `from`: a view's stored query as the text `tree`, which is unpacked only once. */
const STORED_QUERY = `(
  select ev_action::text || '' as tree from pg_rewrite where ev_class = c.oid and ev_type = '1' offset 0) r`;

/** What the stored query of the view `oid` depends on. */
const dependenciesOf = (oid: string) => `pg_rewrite r
  join pg_depend d on d.classid = 'pg_rewrite'::regclass and d.objid = r.oid
    and r.ev_class = ${oid} and r.ev_type = '1'`;

/**
 * pg_depend leaves out a reference to a whole row, as in `to_json(users)`, which is column 0 in the
 * stored query, and one to a whole table, as in `table_to_xml('users', …)`, a constant of type 2205.
 */
const READS_WHOLE_ROWS = `(
  select strpos(ev_action::text, ':varattno 0 ') + strpos(ev_action::text, ':consttype 2205 ') > 0
  from pg_rewrite where ev_class = c.oid and ev_type = '1')`;

/** The functions of Postgres and its own extensions that run SQL from a string. */
const RUN_SQL = `'{query_to_xml, query_to_xml_and_xmlschema, cursor_to_xml, table_to_xml,
  table_to_xml_and_xmlschema, schema_to_xml, schema_to_xml_and_xmlschema, database_to_xml,
  database_to_xml_and_xmlschema, ts_stat, ts_rewrite, dblink, dblink_fetch, dblink_get_result,
  crosstab, crosstab2, crosstab3, crosstab4, connectby, xpath_table}'::name[]`;

/** A function that a view calls, and that could read any table. pg_depend knows of no built-in one. */
const UNKNOWN_CALL = `(
  select min(format('calls %s.%s()', pronamespace::regnamespace, proname)) from (
    select f.pronamespace, f.proname from ${dependenciesOf('c.oid')}
    join pg_proc f on f.oid = case refclassid when 'pg_proc'::regclass then refobjid
      when 'pg_operator'::regclass then (select oprcode::oid from pg_operator where oid = refobjid) end
    where prosecdef or (provolatile <> 'i' or prokind = 'a') and not exists (
      select from pg_depend where classid = 'pg_proc'::regclass and objid = f.oid and deptype = 'e')
    union all
    select f.pronamespace, f.proname from pg_proc f, ${STORED_QUERY}
    where proname = any(${RUN_SQL}) and strpos(tree, ':funcid ' || f.oid || ' ') > 0) called)`;

/**
 * The relations and functions, of Postgres and of common extensions, that give values from other
 * tables: samples, the text of statements, raw storage and stored passwords.
 */
const COPIES = `'{pg_statistic, pg_statistic_ext_data, pg_stats, pg_stats_ext, pg_stats_ext_exprs,
  pg_stat_activity, pg_stat_get_activity, pg_stat_get_backend_activity, pg_stat_statements,
  pg_stat_monitor, pg_qualstats, pg_store_plans, pg_prepared_statements, pg_prepared_statement,
  pg_cursors, pg_cursor, pg_largeobject, get_raw_page, pg_read_file, pg_read_binary_file,
  pg_logical_slot_peek_changes, pg_logical_slot_peek_binary_changes, pg_authid, pg_subscription,
  pg_user_mapping, pg_user_mappings, user_mapping_options}'::name[]`;

/** How each of those stands in a stored query. pg_depend knows of no built-in table or function. */
const COPY_MARKS = `
  select relname as name, ':relid ' || oid || ' ' as mark from pg_class where relname = any(${COPIES})
  union all
  select proname, ':funcid ' || oid || ' ' from pg_proc where proname = any(${COPIES})`;

/** The system's own views go by name, since `pg_roles` reads `pg_authid`, but not its passwords. */
const COPIES_FROM = `case when c.relname = any(${COPIES}) or c.relkind = 't' then c.relname
  when ${IS_VIEW} and is_own then (
    select name from copy_marks, ${STORED_QUERY} where strpos(tree, mark) > 0 order by name limit 1) end`;

/** Without a permissive policy for it, row-level security shows a role nothing. */
const HAS_POLICY = `exists (
  select from pg_policy, unnest(polroles) role
  where polrelid = c.oid and polpermissive and polcmd in ('r', '*')
    and case role when 0 then true else pg_has_role(role, 'usage') end)`;

/** Changes with a table's name, columns, keys or parents, and with what the current role may read of it. */
const PLAIN_FINGERPRINT = `concat(c.oid, c.xmin, pg_table_is_visible(c.oid), c.relnamespace::regnamespace,
  has_schema_privilege(c.relnamespace, 'usage'), c.relhassubclass, current_schemas(false), row_security_active(c.oid),
  array(select concat(xmin, atttypid::regtype, has_column_privilege(attrelid, attnum, 'select'),
      array(select xmin from pg_enum where enumtypid = atttypid))
    from pg_attribute where attrelid = c.oid and attnum > 0 order by attnum),
  array(select oid from pg_constraint where conrelid = c.oid order by oid))`;

/** The same, unless it is a view or has row-level security. It takes longer to plan. */
const FINGERPRINT = `concat(${PLAIN_FINGERPRINT},
  case when c.relrowsecurity then ${HAS_POLICY} end,
  case when ${IS_VIEW} then concat(${UNKNOWN_CALL},
    (select xmin from pg_rewrite where ev_class = c.oid and ev_type = '1')) end)`;

const hashed = (sql: string) => `hashtextextended((${sql}) collate "C", 0)::text`;

/** The fingerprints of some relations, in any order. */
export function fingerprintsSql(arePlain: boolean): string {
  return `select ${hashed(arePlain ? PLAIN_FINGERPRINT : FINGERPRINT)} from pg_class c where c.oid = any($1::oid[])`;
}

/** Postgres does not hold a column to a `not null` that is `not valid`, or that of a foreign table. */
const COLUMNS = `array(
  select json_build_array(attnum, attname, atttypid::text, format_type(atttypid, atttypmod),
    not attnotnull or c.relkind = 'f' or attnum = any(unchecked),
    (select description from pg_description where objoid = c.oid and classoid = 'pg_class'::regclass and objsubid = attnum),
    has_column_privilege(c.oid, attnum, 'select'),
    case when attgenerated <> '' then (select adbin::text from pg_attrdef where adrelid = c.oid and adnum = attnum) end)
  from pg_attribute where attrelid = c.oid and attnum > 0 and not attisdropped order by attnum)`;

// The keys of a table that others inherit from do not hold across their rows, so they are left out.
const CONSTRAINTS = `array(
  select json_build_array(contype, conkey, confrelid::text, confkey) from pg_constraint
  where conrelid = c.oid and (contype = 'f' or contype in ('p', 'u') and not (
    c.relkind = 'r' and c.relhassubclass and exists (select from pg_inherits where inhparent = c.oid)))
  order by conname)`;

/** The tables and composite types whose rows a relation's columns hold. Lower oids are Postgres's own. */
const rowTypesOf = (oid: string) => `
  with recursive under(oid) as (
    select atttypid from pg_attribute where attrelid = ${oid} and atttypid >= 16384
    union
    select (select case typtype when 'd' then typbasetype else typelem end from pg_type t where t.oid = under.oid)
    from under where oid <> 0)
  select (select nullif(typrelid, 0) from pg_type t where t.oid = under.oid) from under`;

/**
 * The relations that are chosen, and all that they read, inherit from or hold rows of. `$1` is the
 * option `tables` as JSON, or null. `$2` says to choose what the role may not read too, and `$3` to give all the rest.
 * Partitions, the system's tables and those of extensions are chosen only by name.
 */
export const RELATIONS = `
with recursive copy_marks as materialized (${COPY_MARKS}),
candidates as materialized (
  select c.oid, is_own, chosen_by,
    ($2 or has_schema_privilege(n.oid, 'usage') and has_any_column_privilege(c.oid, 'select'))
    and case when $1::jsonb is null then is_ordinary and n.nspname = any(current_schemas(false))
      else cardinality(chosen_by) > 0 end as is_served
  from pg_class c join pg_namespace n on n.oid = c.relnamespace,
  lateral (select n.nspname not in ('pg_catalog', 'information_schema') as is_own) o,
  lateral (select is_own and not c.relispartition and not exists (
    select from pg_depend where classid = 'pg_class'::regclass and objid = c.oid and deptype = 'e'
    offset 0) as is_ordinary offset 0) facts,
  lateral (select array(
    select entry from unnest(array[n.nspname || '.' || c.relname,
      case when pg_table_is_visible(c.oid) then c.relname::text end,
      case when is_ordinary then n.nspname || '.*' end]) entry
    where $1::jsonb ? entry) as chosen_by offset 0) choice
  where c.relkind in ('r', 'p', 'v', 'm', 'f') and c.relpersistence <> 't'),
wanted(oid) as (
  select oid from candidates where is_served or $3 and is_own
  union
  select behind.oid from wanted, lateral (
    select inhparent from pg_inherits where inhrelid = wanted.oid
    union all
    (${rowTypesOf('wanted.oid')})
    union all
    select refobjid from ${dependenciesOf('wanted.oid')} where refclassid = 'pg_class'::regclass) behind(oid))
select json_build_object(
  'fingerprint', ${hashed(FINGERPRINT)},
  'id', c.oid::text,
  'schema', n.nspname,
  'bareName', c.relname,
  'isVisible', pg_table_is_visible(c.oid),
  'kind', c.relkind,
  'isServed', coalesce(is_served, false),
  'chosenBy', coalesce(chosen_by, '{}'),
  'comment', (select description from pg_description where objoid = c.oid and classoid = 'pg_class'::regclass and objsubid = 0),
  'estimatedRows', case
    when row_security_active(c.oid) then null
    when c.relkind = 'p' then (
      select sum(p.reltuples::int8) from ${partitionsOf('c.oid')} part, lateral (
        select reltuples from pg_class where oid = part.oid and relkind <> 'p' and reltuples >= 0 offset 0) p)
    when c.relkind <> 'v' and c.reltuples >= 0 then c.reltuples::int8 end,
  'security', case when not c.relrowsecurity then 'off' when not row_security_active(c.oid) then 'bypassed'
    when ${HAS_POLICY} then 'binds' else 'closed' end,
  'isInvoker', c.relkind = 'v' and exists (
    select from pg_options_to_table(c.reloptions)
    where case option_name when 'security_invoker' then option_value::bool end),
  'columns', ${COLUMNS},
  'constraints', ${CONSTRAINTS},
  'parents', array(select inhparent::text from pg_inherits where inhrelid = c.oid),
  'reads', case when ${IS_VIEW} then array(
    select json_build_array(refobjid::text, array_agg(refobjsubid)) from ${dependenciesOf('c.oid')}
    where refclassid = 'pg_class'::regclass and refobjid <> c.oid group by refobjid order by refobjid) else '{}' end,
  'readsWholeRows', case when ${IS_VIEW} then ${READS_WHOLE_ROWS} else false end,
  'unknownRead', case when ${IS_VIEW} then ${UNKNOWN_CALL} end,
  'copiesFrom', ${COPIES_FROM}
)::text
from wanted left join candidates using (oid)
join pg_class c on c.oid = wanted.oid
join pg_namespace n on n.oid = c.relnamespace,
lateral (select array(
  select conkey[1] from pg_constraint where conrelid = c.oid and contype = 'n' and not convalidated
) as unchecked offset 0) u
order by not pg_table_is_visible(c.oid), n.nspname, c.relname`;
