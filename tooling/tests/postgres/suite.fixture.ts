import { beforeEach } from 'vitest';
import { accessSuite } from './access.fixture.ts';
import { type Db, RESET } from './harness.fixture.ts';
import { liveSuite } from './live.fixture.ts';
import { pagingProperty } from './paging-property.fixture.ts';
import { rowsSuite } from './rows.fixture.ts';
import { schemaSuite } from './schema.fixture.ts';
import { valuesSuite } from './values.fixture.ts';

/** Settings that would change values, if the package went by them. */
export const ODD_SETTINGS = `set timezone = 'Asia/Kathmandu'; set datestyle = 'SQL, DMY';
  set intervalstyle = sql_standard; set extra_float_digits = -3; set bytea_output = escape`;

/** All that holds on PGlite and on a real PostgreSQL alike. */
export function postgresSuite(db: Db) {
  beforeEach(async () => void (await db.run(RESET)));
  for (const suite of [schemaSuite, valuesSuite, rowsSuite, accessSuite, liveSuite]) suite(db);
  pagingProperty(db);
}
