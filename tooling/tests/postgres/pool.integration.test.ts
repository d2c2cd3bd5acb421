import pg from 'pg';
import { afterAll } from 'vitest';
import { PostgresServer } from './postgres-server.fixture.ts';
import { ODD_SETTINGS, postgresSuite } from './suite.fixture.ts';
import { tenantsSuite } from './tenants.fixture.ts';

const database = await PostgresServer.start();
// One connection listens, and all else shares the other, so whatever leaked would show.
const source = new pg.Pool({
  connectionString: database.url,
  max: 2,
  types: { getTypeParser: () => () => 'parsed by the pool' },
  onConnect: (client) => client.query(ODD_SETTINGS),
});
afterAll(async () => {
  await source.end();
  await database.stop();
});

const run = async (text) => [await source.query({ text, types: pg.types })].flat().at(-1).rows;
postgresSuite({ source, run, isThorough: true });
tenantsSuite({ source, run });
