import { beforeEach } from 'vitest';
import { databaseSuite } from '../database/suite.fixture.ts';
import { accessSuite } from './access.fixture.ts';
import { asShared, type Db, RESET } from './harness.fixture.ts';
import { liveSuite } from './live.fixture.ts';
import { rowsSuite } from './rows.fixture.ts';
import { schemaSuite } from './schema.fixture.ts';
import { valuesSuite } from './values.fixture.ts';

/** Settings that would change values, if the package went by them. */
export const ODD_SETTINGS = `set timezone = 'Asia/Kathmandu'; set datestyle = 'SQL, DMY';
  set intervalstyle = sql_standard; set extra_float_digits = -3; set bytea_output = escape`;

const OWN_COLUMNS = {
  amount: { type: 'numeric', values: ['1.0', '1.00', 'NaN', '0.1'] },
  at: {
    type: 'timestamptz',
    values: ['2024-01-01 00:00:00.000001Z', '2024-01-01 00:00Z', 'infinity'],
  },
  sure: { type: 'float8 not null', values: ['0.1', '0.30000000000000004', '-Infinity'] },
};

/** All that holds on PGlite and on a real PostgreSQL alike. */
export function postgresSuite(db: Db) {
  beforeEach(async () => void (await db.run(RESET)));
  for (const suite of [schemaSuite, valuesSuite, rowsSuite, accessSuite, liveSuite]) suite(db);
  databaseSuite(asShared(db), OWN_COLUMNS);
}
