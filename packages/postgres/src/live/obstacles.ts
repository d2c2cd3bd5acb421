import type { Relation } from '../catalog/table.ts';
import type { Query } from '../database/driver.ts';
import type { Settings } from '../options.ts';
import { canHaveTriggers, factsOf } from './facts.ts';
import { triggerSql } from './trigger-sql.ts';

/** Says which tables are not live, and why. */
export async function obstacles(
  query: Query,
  all: readonly Relation[],
  { as, live }: Settings,
): Promise<string[]> {
  const tenantColumn = live?.tenantColumn;
  const tables = all.filter(canHaveTriggers);
  const facts = await factsOf(query, tables, tenantColumn);
  const views = all.filter((relation) => !canHaveTriggers(relation)).map(({ name }) => name);
  const secured: string[] = [];
  const foreign: string[] = [];
  const bare: string[] = [];
  for (const [index, fact] of facts.entries()) {
    const name = tables[index]?.name ?? fact.root;
    if (fact.hasRowSecurity && (as || fact.bindsPool) && !fact.hasTenantColumn) secured.push(name);
    else if (fact.hasForeignPartition) foreign.push(name);
    else if (!fact.hasTriggers) bare.push(name);
  }

  const notLive = (names: string[], reason: () => string) =>
    names.length > 0 ? [`Not live: ${names.join(', ')}. ${reason()}`] : [];
  const isUnused = tenantColumn && !facts.some(({ hasTenantColumn }) => hasTenantColumn);
  return [
    ...(isUnused
      ? [`No table has the column ${tenantColumn}, which live.tenantColumn names.`]
      : []),
    ...notLive(views, () => 'Views and foreign tables never are, as no trigger sees them change.'),
    ...notLive(foreign, () => 'The triggers would make writes to a foreign partition fail.'),
    ...notLive(
      secured,
      () =>
        'With row-level security and no tenant column (live.tenantColumn), a change would reach callers who may not see the row.',
    ),
    ...notLive(
      bare,
      () =>
        `The triggers are missing, disabled or made for another tenant column. Have the owner run this:\n\n${triggerSql(bare, { tenantColumn })}`,
    ),
  ];
}
