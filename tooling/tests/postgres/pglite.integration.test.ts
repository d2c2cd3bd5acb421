// PGlite is slow to start and large, so all that runs on it is in this one file.
import { PGlite, types } from '@electric-sql/pglite';
import { afterAll } from 'vitest';
import { ODD_SETTINGS, postgresSuite } from './suite.fixture.ts';

const source = await PGlite.create({ parsers: { [types.TEXT]: (text) => text.toUpperCase() } });
await source.exec(ODD_SETTINGS);
afterAll(() => source.close());

postgresSuite({ source, run: async (sql) => (await source.exec(sql)).at(-1).rows });
