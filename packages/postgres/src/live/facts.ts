import type { Warnings } from '@mcp-resources/database';
import type { Table } from '../catalog/catalog.ts';
import { partitionsOf } from '../catalog/catalog-sql.ts';
import type { Query } from '../database/driver.ts';
import type { Settings } from '../options.ts';
import { hasForeignChild, TRIGGERS, triggerSql } from './trigger-sql.ts';

/** What decides whether a table is live. */
export interface Facts {
  /** Its name in a `Change`. */
  readonly root: string;
  readonly canHaveTriggers: boolean;
  readonly hasRowSecurity: boolean;
  /** Whether row-level security, where there is any, binds the pool's own user. */
  readonly bindsPool: boolean;
  readonly hasTenantColumn: boolean;
  readonly hasForeignPartition: boolean;
  /** Whether its rows also change by logical replication, or through a table of its `INHERITS` family. */
  readonly hasOtherWriters: boolean;
  /** Whether it and all its partitions have the triggers, enabled and with that tenant column. */
  readonly hasTriggers: boolean;
  /** Changes with its partitions and triggers, and with writes to any of them that lacks triggers. */
  readonly stamp: string;
}

const PARTS = `${partitionsOf('root.oid')} part`;

const OWN_TRIGGERS = `pg_trigger where tgrelid = part.oid and tgname = any('{${TRIGGERS}}')`;

const LACKS_TRIGGERS = `${TRIGGERS.length} <> (
  select count(*) from ${OWN_TRIGGERS} and tgenabled in ('O', 'A')
    and (not has_tenant or tgargs = convert_to($2, getdatabaseencoding()) || decode('00', 'hex')))`;

/** The statistics follow a commit within seconds. A truncation gives the table a new file. */
const WRITES = `concat_ws(' ', pg_stat_get_tuples_inserted(part.oid), pg_stat_get_tuples_updated(part.oid),
  pg_stat_get_tuples_deleted(part.oid), pg_relation_filenode(part.oid))`;

const FACTS = `
select c.oid::text, json_build_object(
  'root', format('%I.%I', n.nspname, root.relname),
  'canHaveTriggers', c.relkind in ('r', 'p'),
  'hasRowSecurity', c.relrowsecurity or root.relrowsecurity,
  'bindsPool', row_security_active(c.oid),
  'hasTenantColumn', has_tenant,
  'hasForeignPartition', exists (select from ${PARTS} where ${hasForeignChild('part.oid')}),
  'hasOtherWriters', exists (select from ${PARTS} join pg_subscription_rel on srrelid = part.oid)
    or root.relkind = 'r' and (exists (select from pg_inherits where inhrelid = root.oid)
      or exists (select from pg_inherits where inhparent = root.oid)),
  'hasTriggers', not exists (select from ${PARTS} where ${LACKS_TRIGGERS}),
  'stamp', hashtextextended(array(
    select concat(part.oid, array(select xmin from ${OWN_TRIGGERS} order by tgname),
      case when ${LACKS_TRIGGERS} then ${WRITES} end)
    from ${PARTS} order by part.oid)::text collate "C", 0)::text
)::text
from pg_class c
join pg_class root on root.oid = coalesce(pg_partition_root(c.oid), c.oid)
join pg_namespace n on n.oid = root.relnamespace,
lateral (select exists (
  select from pg_attribute where attrelid = c.oid and attname = $2::text::name) as has_tenant) t
where c.oid = any($1::oid[])`;

/** By the id of each table. */
export async function factsOf(query: Query, tables: readonly Table[], { live }: Settings) {
  const rows = await query(FACTS, [`{${tables.map(({ id }) => id)}}`, live?.tenantColumn ?? null]);
  return new Map(rows.map(([id, json]) => [id, JSON.parse(String(json)) as Facts]));
}

const OBSTACLES = {
  view: 'Views and foreign tables never are, as no trigger sees them change.',
  foreign: 'The triggers would make writes to a foreign partition fail.',
  secured:
    'With row-level security and no tenant column (live.tenantColumn), a change would reach callers who may not see the row.',
  triggers: 'The triggers are missing, disabled or made for another tenant column.',
  unseen:
    'The triggers miss what logical replication applies, and rows changed through another table of an INHERITS family.',
};

/** Why a table is not live, if it is not. */
export function obstacleOf(facts: Facts, { as }: Settings): string | undefined {
  if (!facts.canHaveTriggers) return OBSTACLES.view;
  if (facts.hasRowSecurity && (as || facts.bindsPool) && !facts.hasTenantColumn)
    return OBSTACLES.secured;
  if (facts.hasForeignPartition) return OBSTACLES.foreign;
  if (!facts.hasTriggers) return OBSTACLES.triggers;
  return facts.hasOtherWriters ? OBSTACLES.unseen : undefined;
}

/** Says which tables are not live, and why. */
export function warnOfObstacles(
  tables: readonly Table[],
  facts: ReadonlyMap<unknown, Facts>,
  settings: Settings,
  warnings: Warnings,
): void {
  const tenantColumn = settings.live?.tenantColumn;
  for (const obstacle of Object.values(OBSTACLES)) {
    const names = tables.flatMap(({ id, name }) => {
      const own = facts.get(id);
      return own && obstacleOf(own, settings) === obstacle ? name : [];
    });
    warnings.addList(obstacle, names, (names) => {
      const warning = `Not live: ${names.join(', ')}. ${obstacle}`;
      if (obstacle !== OBSTACLES.triggers) return warning;
      return `${warning} Have the owner run this:\n\n${triggerSql(names, { tenantColumn })}`;
    });
  }
}
