-- Makes tables live for mcp-resources. It can be run again.
-- To undo it for all tables: drop function mcp_resources_notify() cascade;
do $do$
declare
  wanted text;
  roots oid[];
  target regclass;
  event text;
begin
  create or replace function mcp_resources_notify() returns trigger language plpgsql
    set search_path = pg_catalog, pg_temp
    set timezone = 'UTC' set datestyle = 'ISO, YMD' set intervalstyle = 'iso_8601' set extra_float_digits = '3' set bytea_output = 'hex'
  as $function$
  declare
    root oid := coalesce(pg_partition_root(tg_relid), tg_relid);
    tenant_column name := (
      select attname from pg_attribute where attrelid = root and attname = tg_argv[0]);
    key_columns name[] := array(
      select attname from pg_constraint, unnest(conkey) with ordinality k(number, place), pg_attribute
      where conrelid = root and contype = 'p' and attrelid = root and attnum = number order by place);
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
    if tg_op <> 'TRUNCATE' then
      execute format('select count(*) <= 1000 from (select from %s c limit 1001) c', changed) into is_few;
    elsif tenant_column is null or row_security_active(tg_relid)
      or not has_column_privilege(tg_relid, tenant_column, 'select')
      or current_setting('transaction_isolation') <> 'read committed' then
      -- There are no tenants, or not all can be seen from here.
      perform pg_notify('mcp_resources', (header || '{"everyone": true}')::text);
      return null;
    end if;

    for tenant, keys in execute format('select %s, %s from %s c group by 1',
      coalesce('c.' || quote_ident(tenant_column), 'null') || '::text',
      case when is_few and key_columns <> '{}' then (
        select format('jsonb_agg(distinct to_jsonb(array[%s]))', string_agg(format('c.%I::text', k), ', '))
        from unnest(key_columns) k) else 'null::jsonb' end,
      changed)
    loop
      payload := header || jsonb_build_object('tenant', tenant, 'keys', keys);
      -- Without keys, it stands for any row.
      if octet_length(payload) >= 8000 then payload := header || jsonb_build_object('tenant', tenant); end if;
      if octet_length(payload) < 8000 then perform pg_notify('mcp_resources', payload); end if;
    end loop;
    return null;
  end $function$;

  foreach wanted in array array['orders', 'marker'] loop
    roots := array(
      select coalesce(pg_partition_root(c.oid), c.oid) from pg_class c join pg_namespace n on n.oid = relnamespace
      where relkind in ('r', 'p') and (wanted in (nspname || '.' || relname, nspname || '.*')
        or wanted = relname::text and pg_table_is_visible(c.oid)));
    if roots = '{}' then raise 'There is no table %. Views cannot be live.', wanted; end if;

    for target, event in
      select oid, e from pg_class, unnest(array['insert', 'update', 'delete', 'truncate']) e
      where relkind in ('r', 'p') and coalesce(pg_partition_root(oid), oid) = any(roots)
    loop
      if exists (select from pg_inherits join pg_class f on f.oid = inhrelid where inhparent = target and f.relkind = 'f') then
        raise '% has a foreign partition, so it cannot be live.', target;
      end if;
      execute format(
        'create or replace trigger mcp_resources_%s %s on %s %s for each statement execute function mcp_resources_notify(%s)',
        event, case event when 'truncate' then 'before ' else 'after ' end || event, target,
        case event when 'insert' then 'referencing new table new_rows'
          when 'update' then 'referencing old table old_rows new table new_rows'
          when 'delete' then 'referencing old table old_rows' end,
        quote_literal('tenant'));
    end loop;
  end loop;
end $do$;
