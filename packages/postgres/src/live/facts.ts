import type { Relation } from '../catalog/table.ts';
import type { Query } from '../database/driver.ts';
import { hasForeignChild, TRIGGERS } from './trigger-sql.ts';

/** What decides whether a table is live. */
export interface Facts {
  /** Its name in a `Change`. */
  readonly root: string;
  readonly hasRowSecurity: boolean;
  /** Whether row-level security, where there is any, binds the pool's own user. */
  readonly bindsPool: boolean;
  readonly hasTenantColumn: boolean;
  readonly hasForeignPartition: boolean;
  /** Whether it and all its partitions have the triggers, enabled and with that tenant column. */
  readonly hasTriggers: boolean;
}

const PARTS = '(select root.oid union select relid from pg_partition_tree(root.oid)) part(oid)';

const FACTS = `
select json_build_object(
  'root', format('%I.%I', n.nspname, root.relname),
  'hasRowSecurity', c.relrowsecurity or root.relrowsecurity,
  'bindsPool', row_security_active(c.oid),
  'hasTenantColumn', has_tenant,
  'hasForeignPartition', exists (select from ${PARTS} where ${hasForeignChild('part.oid')}),
  'hasTriggers', not exists (
    select from ${PARTS} where ${TRIGGERS.length} <> (
      select count(*) from pg_trigger
      where tgrelid = part.oid and tgname = any('{${TRIGGERS}}') and tgenabled in ('O', 'A')
        and (not has_tenant or tgargs = convert_to($2, getdatabaseencoding()) || decode('00', 'hex'))))
)::text
from unnest($1::oid[]) with ordinality wanted(oid, place)
join pg_class c using (oid)
join pg_class root on root.oid = coalesce(pg_partition_root(c.oid), c.oid)
join pg_namespace n on n.oid = root.relnamespace,
lateral (select exists (
  select from pg_attribute where attrelid = c.oid and attname::text = $2::text) as has_tenant) t
order by place`;

export async function factsOf(
  query: Query,
  relations: readonly Relation[],
  tenantColumn: string | undefined,
): Promise<Facts[]> {
  const rows = await query(FACTS, [`{${relations.map(({ oid }) => oid)}}`, tenantColumn ?? null]);
  return rows.map(([json]) => JSON.parse(String(json)));
}

export function canHaveTriggers({ kind }: Relation): boolean {
  return kind === 'table' || kind === 'partitioned table';
}
