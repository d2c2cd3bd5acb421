import { inspect } from 'node:util';
import { postgres, triggerSql } from '@mcp-resources/postgres';
import { ResourceServer } from '@mcp-resources/server';
import { serveHttp } from '@mcp-resources/transport-http/node';
import pg from 'pg';
import { afterAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { CLIENTS } from '../behaviour/clients.fixture.ts';
import { eventually } from '../behaviour/waiting.fixture.ts';
import { TENANTS } from './access.fixture.ts';
import { asTenant, RESET, tenantOf } from './harness.fixture.ts';
import { PASSWORD, PostgresServer } from './postgres-server.fixture.ts';

const BY_TENANT = { tenantColumn: 'tenant' };
const [LIST, ONE, TWO] = ['', '/1', '/2'].map((key) => `db://tables/orders/rows${key}`);

const database = await PostgresServer.start();
afterAll(() => database.stop());
beforeEach(
  async () =>
    void (await database.psql(`${RESET}; ${TENANTS}; ${triggerSql(['orders'], BY_TENANT)}`)),
);

async function startShop() {
  const pool = new pg.Pool({ connectionString: database.url });
  const reported: Error[] = [];
  const server = new ResourceServer({
    name: 'shop',
    version: '1.0.0',
    authenticate: (tenant) => ({ subject: `app_user@${tenant}`, scopes: [] }),
    tenantOf,
    onError: (error) => reported.push(error),
  }).mount(await postgres(pool, { as: asTenant, live: BY_TENANT }));
  const { url } = await serveHttp(server, { port: 0 });
  onTestFinished(async () => {
    await server.close();
    await pool.end();
  });
  return { url, reported };
}

describe.each(Object.entries(CLIENTS))('%s', (_, kind) => {
  async function join(url: string, tenant: string) {
    const client = kind.create({});
    const heard: string[] = [];
    client.fallbackNotificationHandler = async ({ params }) => void heard.push(params.uri);
    const requestInit = { headers: { authorization: `Bearer ${tenant}` } };
    await client.connect(new kind.HttpTransport(new URL(url), { requestInit }));
    onTestFinished(() => client.close());

    const uris = [LIST, ONE, TWO];
    if (kind.era === 'modern') await client.listen({ resourceSubscriptions: uris });
    else for (const uri of uris) await client.subscribeResource({ uri });
    return {
      read: async (uri: string) =>
        JSON.parse((await client.readResource({ uri })).contents[0].text),
      hears: (...expected: string[]) =>
        eventually(() => expect(new Set(heard)).toEqual(new Set(expected))),
      heard,
      client,
    };
  }

  test('two tenants read and hear of only their own rows, as psql changes them', async () => {
    const { url, reported } = await startShop();
    const [acme, globex] = [await join(url, 'acme'), await join(url, 'globex')];
    expect(await acme.read(LIST)).toEqual({ rows: [{ id: 1, tenant: 'acme', total: 10 }] });
    await expect(acme.read(TWO)).rejects.toThrow('not found');

    await database.psql('update orders set total = 11 where id = 1');
    await acme.hears(LIST, ONE);
    expect(await acme.read(ONE)).toMatchObject({ total: 11 });
    await database.psql('delete from orders where id = 2');
    await globex.hears(LIST, TWO);
    expect(await globex.read(LIST)).toEqual({ rows: [] });
    await acme.hears(LIST, ONE);
    expect(reported).toEqual([]);
  });

  test('a database that is killed gives a clear error, and on its return everyone is told', async () => {
    const { url, reported } = await startShop();
    const [acme, globex] = [await join(url, 'acme'), await join(url, 'globex')];

    await database.kill();
    try {
      await expect(acme.read(ONE)).rejects.toMatchObject({
        code: -31002,
        message: expect.stringContaining('The database is not available'),
      });
      if (kind.era === 'legacy') {
        const subscribing = acme.client.subscribeResource({ uri: `${LIST}/3` });
        await expect(subscribing).rejects.toMatchObject({ code: -31002 });
      }
    } finally {
      await database.revive();
    }
    await acme.hears(LIST, ONE, TWO);
    await globex.hears(LIST, ONE, TWO);

    acme.heard.length = 0;
    await database.psql('update orders set total = 12 where id = 1');
    await acme.hears(LIST, ONE);
    expect(await acme.read(ONE)).toMatchObject({ total: 12 });
    expect(reported[0].message).toContain('Cannot reach the database');
    expect(inspect(reported, { depth: 20, showHidden: true })).not.toContain(PASSWORD);
  });
});
