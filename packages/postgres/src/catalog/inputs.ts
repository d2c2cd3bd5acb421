/**
 * A column that goes into a generated column, or with no `into` into a view as a whole: the catalogue
 * does not say what a view makes of it. With no `column`, `name` is a function that the view calls.
 */
export interface Input {
  readonly into: string | null;
  readonly schema: string;
  readonly name: string;
  readonly column: string | null;
}

/**
 * The inputs of the relation `c`, through any views, parents and generated columns. `pg_depend` leaves
 * out a reference to a whole row, as in `to_json(users)`, which is column 0 in the stored query, and one
 * to a whole table, as in `table_to_xml('users', …)`, which is a constant of type 2205, `regclass`. What goes
 * into a generated column counts as going into any column of that name, which a view may pass on.
 */
export const INPUTS = `array(
  with recursive up(target, oid, via) as (
    select null::name, c.oid, null::name
    union
    select attname, c.oid, attname from pg_attribute where attrelid = c.oid and attgenerated <> ''
    union
    select input.* from up, lateral (
      select target, inhparent, via from pg_inherits where inhrelid = up.oid
      union all
      select target, refobjid, attname from (
        select oid, ev_action::text ~ ':varattno 0 |:consttype 2205 ' as has_whole_row from pg_rewrite
        where ev_class = up.oid and ev_type = '1' offset 0) r
      join pg_depend on classid = 'pg_rewrite'::regclass and objid = r.oid and refclassid = 'pg_class'::regclass
      left join pg_attribute on attrelid = refobjid and attnum > 0 and (attnum = refobjsubid or has_whole_row)
      where refobjid <> up.oid
      union all
      select unnest(array[target, via]), used.attrelid, used.attname from pg_attribute own
      join pg_attrdef on adrelid = own.attrelid and adnum = own.attnum
      join pg_attribute used on used.attrelid = adrelid and strpos(adbin::text, ':varattno ' || used.attnum || ' ') > 0
      where own.attrelid = up.oid and own.attname = via) input)
  select json_build_object('into', target, 'schema', nspname, 'name', name, 'column', col) from up, lateral (
    select relnamespace, relname, via from pg_class where oid = up.oid and via is not null
    union all
    select pronamespace, proname, null from pg_rewrite r
    join pg_depend on classid = 'pg_rewrite'::regclass and objid = r.oid
    join pg_proc f on f.oid = case refclassid when 'pg_proc'::regclass then refobjid
      when 'pg_operator'::regclass then (select oprcode::oid from pg_operator where oid = refobjid) end
    where ev_class = up.oid and ev_type = '1' and (provolatile <> 'i' or prokind = 'a') and not exists (
      select from pg_depend where classid = 'pg_proc'::regclass and objid = f.oid and deptype = 'e')
  ) input(namespace, name, col) join pg_namespace s on s.oid = namespace)`;
