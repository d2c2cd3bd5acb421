import { checkNames, unquote } from '@mcp-resources/database';
import { checkOptions } from '@mcp-resources/server/transport';
import { literal, OUTPUT_SETTINGS } from '../database/sql.ts';
import { checkTenantColumn } from '../options.ts';

/** The options of `triggerSql`. */
export interface TriggerOptions {
  /** As in the option `live`. */
  readonly tenantColumn?: string | undefined;
  /** Gives the SQL that removes the triggers again. */
  readonly undo?: boolean | undefined;
}

export const CHANNEL = 'mcp_resources';
export const TRIGGERS = ['insert', 'update', 'delete', 'truncate'].map(
  (event) => `mcp_resources_${event}`,
);

/** Postgres fails a write that reaches a foreign table, if a trigger asks for the changed rows. */
export const hasForeignChild = (table: string) =>
  `exists (select from pg_inherits join pg_class f on f.oid = inhrelid where inhparent = ${table} and f.relkind = 'f')`;

const SECRET_KEY = 'passw|secret|token|credential|(api|access|auth|private|session)_?key';

// It looks up the key and the tenant column each time, so that no migration can make a write fail.
// Its payload is read in change.ts.
const DEFINITION = `() returns trigger language plpgsql
    set search_path = pg_catalog, pg_temp set timezone = 'UTC' set plan_cache_mode = force_generic_plan
    ${Object.entries(OUTPUT_SETTINGS)
      .map(([name, value]) => `set ${name} = ${literal(value)}`)
      .join(' ')}
  as $function$
  declare
    root oid := coalesce(pg_partition_root(tg_relid), tg_relid);
    tenant_column name := (
      select attname from pg_attribute where attrelid = root and attname = tg_argv[0]);
    key_columns name[] := array(
      select (select attname from pg_attribute where attrelid = root and attnum = number)
      from unnest((select conkey from pg_constraint where conrelid = root and contype = 'p'))
        with ordinality k(number, place) order by place);
    header jsonb := jsonb_build_object('format', 1, 'table', root::regclass::text,
      'secured', (select bool_or(relrowsecurity) from pg_class where oid in (root, tg_relid)),
      'keyColumns', key_columns, 'tenantColumn', tenant_column);
    changed text := case tg_op
      when 'INSERT' then 'new_rows' when 'DELETE' then 'old_rows' when 'TRUNCATE' then tg_relid::regclass::text
      else '(table old_rows union all table new_rows)' end;
    is_few boolean := false;
    tenant text;
    keys jsonb;
    payload text;
  begin
    if tg_op = 'DELETE' then
      is_few := not exists (select from old_rows offset 1000);
    elsif tg_op <> 'TRUNCATE' then
      is_few := not exists (select from new_rows offset 1000);
    elsif tenant_column is null or row_security_active(tg_relid)
      or not has_column_privilege(tg_relid, tenant_column, 'select')
      or current_setting('transaction_isolation') <> 'read committed' then
      -- There are no tenants, or not all can be seen from here.
      perform pg_notify('${CHANNEL}', (header || '{"everyone": true}')::text);
      return null;
    end if;

    for tenant, keys in execute format('select %s, %s from %s c group by 1',
      coalesce('c.' || quote_ident(tenant_column), 'null') || '::text',
      -- Any user can listen, so a key that may be a secret is not sent.
      case when is_few and key_columns <> '{}' and key_columns::text !~* '${SECRET_KEY}' then (
        select format('jsonb_agg(distinct to_jsonb(array[%s]))', string_agg(format('c.%I::text', k), ', '))
        from unnest(key_columns) k) else 'null::jsonb' end,
      changed)
    loop
      payload := header || jsonb_build_object('tenant', tenant, 'keys', keys);
      -- Without keys, it stands for any row.
      if octet_length(payload) >= 8000 then payload := header || jsonb_build_object('tenant', tenant); end if;
      if octet_length(payload) < 8000 then perform pg_notify('${CHANNEL}', payload); end if;
    end loop;
    return null;
  end $function$`;

// An owner may not create in every schema, nor replace the function of another owner.
const FUNCTION = `
  select nspname into home from pg_namespace n
  left join pg_proc f on pronamespace = n.oid and proname = 'mcp_resources_notify'
  where has_schema_privilege(n.oid, 'create') and has_schema_privilege(n.oid, 'usage')
    and nspname !~ '^pg_|^information_schema$' and (f.oid is null or pg_has_role(proowner, 'usage'))
  order by f.oid is null, array_position(current_schemas(false), nspname), nspname limit 1;
  if home is null then
    if not has_database_privilege(current_database(), 'create') then
      raise 'The triggers need a function, and % may not create one in any schema.', current_user
        using hint = format('Have an administrator run: create schema authorization %I', current_user);
    end if;
    home := current_user;
    create schema authorization current_user;
  end if;
  execute format('create or replace function %I.mcp_resources_notify', home) || $definition$${DEFINITION}$definition$;`;

const install = (tenantColumn: string | undefined) => `
      if ${hasForeignChild('target')} then
        raise '% has a foreign partition, so it cannot be live.', target;
      end if;
      execute format(
        'create or replace trigger mcp_resources_%s %s on %s %s for each statement execute function %I.mcp_resources_notify(%s)',
        event, case event when 'truncate' then 'before ' else 'after ' end || event, target,
        case event when 'insert' then 'referencing new table new_rows'
          when 'update' then 'referencing old table old_rows new table new_rows'
          when 'delete' then 'referencing old table old_rows' end,
        home, ${tenantColumn === undefined ? 'null' : `quote_literal(${literal(tenantColumn)})`});`;

const REMOVE = `
      execute format('drop trigger if exists mcp_resources_%s on %s', event, target);`;

const REMOVE_FUNCTION = `
  for home in
    select nspname from pg_proc f join pg_namespace n on n.oid = pronamespace
    where proname = 'mcp_resources_notify' and pg_has_role(proowner, 'usage')
      and not exists (select from pg_trigger where tgfoid = f.oid)
  loop
    execute format('drop function %I.mcp_resources_notify()', home);
  end loop;`;

/**
 * The SQL that makes tables live, for their owner to run. It is one statement, which may be run
 * any number of times, and covers the partitions that exist by then. Commits that change a live
 * table take turns across the whole cluster, even while nobody subscribes.
 */
export function triggerSql(tables: readonly string[], options: TriggerOptions = {}): string {
  checkOptions(options, ['tenantColumn', 'undo']);
  checkNames('tables', tables);
  checkTenantColumn(options.tenantColumn);
  if (tables.length === 0) throw new TypeError('triggerSql needs at least one table');

  const { tenantColumn, undo } = options;
  const body = `
declare
  home name;
  wanted text;
  roots oid[];
  target regclass;
  event text;
begin${undo ? '' : FUNCTION}

  foreach wanted in array array[${tables.map((name) => literal(unquote(name))).join(', ')}] loop
    roots := array(
      select coalesce(pg_partition_root(c.oid), c.oid) from pg_class c join pg_namespace n on n.oid = relnamespace
      where relkind in ('r', 'p') and (wanted in (nspname || '.' || relname, nspname || '.*')
        or wanted = relname::text and pg_table_is_visible(c.oid)));
    if roots = '{}' then raise 'There is no table %. Views cannot be live.', wanted; end if;

    for target, event in
      select oid, e from pg_class, unnest(array['insert', 'update', 'delete', 'truncate']) e
      where relkind in ('r', 'p') and coalesce(pg_partition_root(oid), oid) = any(roots)
    loop${undo ? REMOVE : install(tenantColumn)}
    end loop;
  end loop;${undo ? REMOVE_FUNCTION : ''}
end `;

  let quote = '$do$';
  while (body.includes(quote)) quote = `${quote.slice(0, -1)}_$`;
  const heading = undo
    ? '-- Removes the triggers of mcp-resources from these tables.'
    : '-- Makes tables live for mcp-resources. It can be run again.\n-- Give psql -v ON_ERROR_STOP=1, or it exits with 0 even if this fails.';
  return `${heading}\ndo ${quote}${body}${quote};\n`;
}
