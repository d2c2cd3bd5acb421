import type { Db } from './harness.fixture.ts';
import { hidingSuite } from './hiding.fixture.ts';
import { pagingProperty } from './paging-property.fixture.ts';
import { querySuite } from './query.fixture.ts';
import { rowsSuite } from './rows.fixture.ts';
import { schemaSuite } from './schema.fixture.ts';

/** The behaviour that every database has. `ownColumns` are more types to filter, order and page by. */
export function databaseSuite(db: Db, ownColumns = {}) {
  for (const suite of [schemaSuite, rowsSuite, hidingSuite, querySuite]) suite(db);
  pagingProperty(db, ownColumns);
}
