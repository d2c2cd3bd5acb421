import { appendFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { directory } from '@mcp-resources/files';
import { postgres, triggerSql } from '@mcp-resources/postgres';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { MAIN, makeFolder } from '../../../apps/cli/src/command.fixture.ts';
import { PostgresServer } from '../postgres/postgres-server.fixture.ts';
import { sqliteDb } from '../sqlite/harness.fixture.ts';
import { connect, follow, officialClient, rawClient, serverWith } from './harness.fixture.ts';
import { startReceiver, TO_LOOPBACK } from './receiver.fixture.ts';

const ROW = 'db://tables/orders/rows/1';
const VIEW = 'db://tables/open_orders/rows';

const file = sqliteDb();
let database: PostgresServer;
beforeAll(async () => {
  database = await PostgresServer.start();
  await database.psql(`
    create table orders (id int primary key, changes int, password text);
    create view open_orders as select id, changes from orders;
    insert into orders values (1, 0, 'a');
    ${triggerSql(['orders'])}`);
});
afterAll(() => database?.stop());

const changeOrder = () => database.psql('update orders set changes = changes + 1');

async function mountPostgres(server) {
  const pool = new pg.Pool({ connectionString: database.url });
  server.mount(await postgres(pool, { live: true }));
  onTestFinished(() => server.close().then(() => pool.end()));
}

describe.each(['poll', 'push', 'webhook'])('by %s, the official client hears of', (mode) => {
  /** Only a poll has a short interval, so that the other modes depend on the watch. */
  async function subscriber(mount, uri, intervalMs = mode === 'poll' ? 20 : 30_000) {
    const server = serverWith({ intervalMs, webhooks: TO_LOOPBACK });
    await mount(server);
    const receiver = await startReceiver();
    const { extension } = await connect(server, { webhook: { url: receiver.url } });
    receiver.handle = extension.createWebhookHandler();
    const next = await follow(extension, uri, mode);
    expect(next.subscription.deliveryMode).toBe(mode);
    return async () => expect((await next()).data).toEqual({ uri });
  }

  test('a file that is dropped into a folder', async () => {
    const root = makeFolder({ 'inbox/a.md': 'One' });
    const mount = (server) => server.resource('file:///{+path}', directory(root));
    const hear = await subscriber(mount, 'file:///inbox/');
    writeFileSync(join(root, 'inbox/b.md'), 'Two');
    await hear();
  });

  test('a row in Postgres', async () => {
    const hear = await subscriber(mountPostgres, ROW);
    await changeOrder();
    await hear();
  });

  test('a view in Postgres', async () => {
    const hear = await subscriber(mountPostgres, VIEW, 20);
    await changeOrder();
    await hear();
  });

  test('a row in SQLite', async () => {
    await file.run(
      "create table orders (id integer primary key, status); insert into orders values (1, 'open')",
    );
    const hear = await subscriber(async (server) => server.mount(await file.open()), ROW);
    await file.run("update orders set status = 'paid'");
    await hear();
  });
});

test('a hidden file or column gives no event', async () => {
  const root = makeFolder({ 'inbox/a.md': 'One', 'inbox/more/b.md': 'Two' });
  const server = serverWith().resource('file:///{+path}', directory(root));
  await mountPostgres(server);
  const client = rawClient(server);
  const uris = ['file:///inbox/', 'file:///inbox/.env', ROW];
  const before = await Promise.all(uris.map((uri) => client.poll(uri)));
  for (const path of ['inbox/.env', 'inbox/more/.env']) writeFileSync(join(root, path), 'KEY=1');
  await database.psql("update orders set password = 'b'");
  for (const [at, uri] of uris.entries())
    expect(await client.poll(uri, before[at].cursor)).toEqual(before[at]);
});

test('size and time stand in for a log of 1 GB, and for no file that can be read', async () => {
  const root = makeFolder({ 'app.log': 'Start\n', 'a.md': 'One' });
  truncateSync(join(root, 'app.log'), 2 ** 30);
  const client = rawClient(serverWith().resource('file:///{+path}', directory(root)));
  const [log, note] = [await client.poll('file:///app.log'), await client.poll('file:///a.md')];
  expect((await client.poll('file:///app.log', log.cursor)).events).toEqual([]);
  appendFileSync(join(root, 'app.log'), 'More\n');
  writeFileSync(join(root, 'a.md'), 'One');
  expect((await client.poll('file:///app.log', log.cursor)).events).toHaveLength(1);
  expect((await client.poll('file:///a.md', note.cursor)).events).toEqual([]);
});

test.each([
  ['a view', VIEW, ['--live']],
  ['a row without --live', ROW, []],
])('the command pushes the changes of %s, to which nobody can subscribe', async (_, uri, flags) => {
  const args = [MAIN, 'serve', '--postgres', database.url, '--events', ...flags];
  const transport = new StdioClientTransport({ command: process.execPath, args, stderr: 'ignore' });
  const { client, extension } = await officialClient(transport);
  const next = await follow(extension, uri, 'push');
  const listening = await client.listen({ resourceSubscriptions: [uri] }).catch(() => undefined);
  expect(listening?.honoredFilter.resourceSubscriptions).toBeUndefined();
  await changeOrder();
  expect((await next()).data).toEqual({ uri });
});

test('a new row in a long table gives an event where the newest come first', async () => {
  const values = Array.from({ length: 200 }, (_, id) => `(${id})`);
  await file.run(`create table jobs (id integer primary key); insert into jobs values ${values}`);
  const client = rawClient(serverWith().mount(await file.open()));
  const uri = 'db://tables/jobs/rows?order=id.desc';
  const { cursor } = await client.poll(uri);
  await file.run('insert into jobs values (200)');
  expect((await client.poll(uri, cursor)).events).toHaveLength(1);
});
