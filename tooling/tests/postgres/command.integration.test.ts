import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import pg from 'pg';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import {
  callTool,
  complaints,
  connectOverStdio,
  listening,
  makeFolder,
  request,
  run,
  SKILL,
  start,
} from '../../../apps/cli/src/command.fixture.ts';
import { eventually } from '../behaviour/waiting.fixture.ts';
import { serve } from './harness.fixture.ts';
import { PASSWORD, PostgresServer } from './postgres-server.fixture.ts';

let database: PostgresServer;
beforeAll(async () => {
  database = await PostgresServer.start();
  await database.psql(`
    create table orders (id int primary key, status text);
    create table customers (id int primary key, name text, card text);
    create table "Pay, slips" (id int primary key);
    insert into orders values (1, 'open');
    insert into customers values (1, 'Ana', '4111');`);
});
afterAll(() => database?.stop());

const read = async (client, uri) =>
  JSON.parse((await client.readResource({ uri })).contents[0].text);
const uris = async (client) => (await client.listResources()).resources.map(({ uri }) => uri);

/** Makes reads of `orders` wait, until the function that it gives is called. */
async function lockOrders() {
  const holder = new pg.Client(database.url);
  await holder.connect();
  onTestFinished(() => holder.end());
  await holder.query('begin; lock table orders');
  return () => holder.query('commit');
}

test('a database, a folder and skills are served together, and one search finds all three', async () => {
  const root = makeFolder({
    'docs/a.md': 'On refunds of orders',
    'skills/refunds/SKILL.md': SKILL,
  });
  const sources = [`docs=${root}/docs`, '--skills', `${root}/skills`, '--postgres', database.url];
  const client = await connectOverStdio(...sources, '--agent');
  const found = await callTool(client, 'search_resources', { query: 'orders' });
  for (const uri of ['file:///docs/a.md', 'skill://refunds/SKILL.md', 'db://tables/orders']) {
    expect(found).toContain(uri);
  }
  expect(await callTool(client, 'read_resource', { uri: 'db://tables/orders/rows/1' })).toContain(
    '"open"',
  );
});

test('--table and --hide-column choose what there is', async () => {
  const flags = ['--table', 'customers, "Pay, slips"', '--hide-column', '*.card'];
  const client = await connectOverStdio('--postgres', database.url, ...flags);
  expect((await uris(client)).sort()).toEqual([
    'db://tables',
    'db://tables/Pay%2C%20slips',
    'db://tables/customers',
  ]);
  expect(await read(client, 'db://tables/customers/rows/1')).toEqual({ id: 1, name: 'Ana' });
});

test('a view that reads a hidden column is served only with --trust-view', async () => {
  await database.psql('create view cards as select id, left(card, 1) as issuer from customers');
  onTestFinished(() => database.psql('drop view cards'));
  const flags = ['--postgres', database.url, '--hide-column', '*.card'];
  expect(run(['serve', ...flags]).stderr).toMatch(/public\.cards is left out.*--trust-view/);
  expect(await uris(await connectOverStdio(...flags))).not.toContain('db://tables/cards');
  const client = await connectOverStdio(...flags, '--trust-view', 'cards');
  expect((await read(client, 'db://tables/cards/rows')).rows).toEqual([{ id: 1, issuer: '4' }]);
});

test('a URL that needs a user says so', () => {
  const url = database.url.replace(/\/\/.*@/, '//');
  const { stderr } = run(['serve', '--postgres', url], { env: { USER: '', PGUSER: '' } });
  expect(stderr).toContain('name a user');
});

test('the URL may come from the environment, and the end of input ends the command', () => {
  const env = { MCP_RESOURCES_POSTGRES_URL: `${database.url}\r\n`, NODE_DEBUG: 'esm' };
  const input = `${request('resources/read', { uri: 'db://tables/orders/rows/1' })}\n`;
  const { status, stdout, stderr } = run(['serve'], { env, input });
  expect(status).toBe(0);
  expect(JSON.parse(JSON.parse(stdout).result.contents[0].text)).toMatchObject({ id: 1 });
  expect(stderr).toContain('postgres/dist');
  expect(stderr.match(/(?:files|skills|explorer)\/dist/)).toBeNull();
});

test.each([
  [[], false],
  [['--postgres'], true],
  [['--table', 'orders'], true],
])('beside a folder and with %j, that the environment’s URL counts is %s', (flags, counts) => {
  const env = { MCP_RESOURCES_POSTGRES_URL: database.url };
  const input = `${request('resources/list')}\n`;
  const { stdout } = run(['serve', makeFolder(), ...flags], { env, input });
  expect(stdout).toContain('file:///a.md');
  expect(stdout.includes('db://tables/orders')).toBe(counts);
});

test('each --postgres is served under its name', async () => {
  const client = await connectOverStdio(
    '--postgres',
    `a=${database.url}`,
    '--postgres',
    `b=${database.url}`,
  );
  expect(await uris(client)).toEqual(
    expect.arrayContaining(['a://tables/orders', 'b://tables/orders']),
  );
  expect(client.getInstructions()).not.toContain(PASSWORD);
});

test('a wrong password ends the command, although a folder could be served', () => {
  const url = database.url.replace(PASSWORD, `${PASSWORD}x`);
  expect(run(['serve', makeFolder(), '--postgres', url]).status).toBe(1);
});

test.each([
  ['a wrong password', (url) => [url.replace(PASSWORD, `${PASSWORD}x`)], 'authentication failed'],
  ['a wrong database', (url) => [`${url}x`], '"postgresx" does not exist'],
  ['a wrong table', (url) => [url, '--table', 'ordrs'], '--table names ordrs'],
  ['a wrong column', (url) => [url, '--hide-column', 'customers.crd'], '--hide-column names'],
])('%s is one line without the password, and code 1', (_name, args, message) => {
  const { status, stderr } = run(['serve', '--postgres', ...args(database.url)]);
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringMatching(/^error: .*\n$/) });
  expect(stderr).toContain(message);
  expect(stderr).not.toContain(PASSWORD);
});

test('--live prints the SQL that it lacks, and with that of `triggers` tells of a change', async () => {
  const flags = ['--postgres', database.url, '--table', 'orders', '--live'];
  const sql = run(['triggers', 'orders']).stdout;
  expect(run(['serve', ...flags]).stderr).toContain(`\n${sql}`);
  await database.psql(sql);
  expect(complaints(run(['serve', ...flags]).stderr)).toBe('');

  const client = await connectOverStdio(...flags);
  const uri = 'db://tables/orders/rows/2';
  const heard = new Promise((resolve) => {
    client.fallbackNotificationHandler = async ({ params }) => resolve(params.uri);
  });
  await client.subscribeResource({ uri });
  await database.psql("insert into orders values (2, 'new')");
  expect(await heard).toBe(uri);

  await database.psql(run(['triggers', 'orders', '--undo']).stdout);
  expect(run(['serve', ...flags]).stderr).toContain(sql);
});

test('--show-column brings back a column that looks secret, which the start names', async () => {
  await database.psql(
    "create table users (id int primary key, api_token text); insert into users values (1, 'x')",
  );
  onTestFinished(() => database.psql('drop table users'));
  const flags = ['--postgres', database.url];
  expect(run(['serve', ...flags]).stderr).toMatch(/users\.api_token.*--show-column/);
  const client = await connectOverStdio(...flags, '--show-column', 'users.api_token');
  expect(await read(client, 'db://tables/users/rows/1')).toEqual({ id: 1, api_token: 'x' });
});

test('a subscription that would never be told is refused, with the cause', async () => {
  await database.psql('create view seen as table orders');
  onTestFinished(() => database.psql('drop view seen'));
  const still = await connectOverStdio('--postgres', database.url);
  const live = await connectOverStdio('--postgres', database.url, '--live');
  for (const [client, path, cause] of [
    [still, '/orders/rows/1', '--live'],
    [still, '/orders/rows', '--live'],
    [live, '/seen/rows', 'seen is not live. Views'],
    [live, '/customers/rows/1', 'The triggers are missing'],
    [live, '/orders', 'Only rows'],
    [live, '', 'Only rows'],
  ])
    await expect(client.subscribeResource({ uri: `db://tables${path}` })).rejects.toThrow(cause);
});

test('--live through a pooler is refused at the start, and works with --listen-url', async () => {
  const pooler = await database.pooler();
  onTestFinished(pooler.stop);
  await database.psql(
    `create table pooled (id int primary key); ${run(['triggers', 'pooled']).stdout}`,
  );
  onTestFinished(() => database.psql('drop table pooled'));
  const flags = ['--postgres', `${pooler.url}?pgbouncer=true`, '--table', 'pooled', '--live'];
  expect(run(['serve', ...flags])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/transaction mode.*--listen-url/),
  });

  const client = await connectOverStdio(...flags, '--listen-url', database.url);
  const uri = 'db://tables/pooled/rows/1';
  const heard = new Promise((resolve) => {
    client.fallbackNotificationHandler = async ({ params }) => resolve(params.uri);
  });
  await client.subscribeResource({ uri });
  await database.psql('insert into pooled values (1)');
  expect(await heard).toBe(uri);
  expect(await read(client, uri)).toEqual({ id: 1 });
});

test('the SQL of `triggers --tenant-column` tells only the tenant of a row', async () => {
  const source = new pg.Pool({ connectionString: database.url });
  onTestFinished(() => source.end());
  await database.psql('create table notes (id int primary key, org text)');
  onTestFinished(() => database.psql('drop table notes'));
  await database.psql(run(['triggers', 'notes', '--tenant-column', 'org']).stdout);

  const options = { tables: ['notes'], shared: ['notes'], live: { tenantColumn: 'org' } };
  const { as, reported } = await serve({ source }, options);
  expect(reported).toEqual([]);
  const { heard } = await as('ana@acme').listen('/notes/rows/1', '/notes/rows/2');
  await database.psql("insert into notes values (1, 'globex')");
  await database.psql("insert into notes values (2, 'acme')");
  await eventually(() => expect(heard).toEqual(['/notes/rows/2']));
});

test('--timeout fails a read that waits too long', async () => {
  const client = await connectOverStdio('--postgres', database.url, '--timeout', '200ms');
  await lockOrders();
  await expect(read(client, 'db://tables/orders/rows/1')).rejects.toThrow(/200 ms/);
});

test('/health fails while the command is closing, and the request in flight is answered', async () => {
  const { child, exited } = start(['serve', '--postgres', database.url, '--http', '0']);
  const { url } = await listening(child);
  const health = async () =>
    fetch(new URL('/health', url)).then(
      ({ ok }) => ok,
      () => false,
    );
  const client = new Client(
    { name: 'test', version: '1' },
    { versionNegotiation: { mode: { pin: '2026-07-28' } } },
  );
  await client.connect(new StreamableHTTPClientTransport(url));
  expect(await health()).toBe(true);

  const unlock = await lockOrders();
  const reading = read(client, 'db://tables/orders/rows/1');
  const waiting = () => database.psql('select count(*) from pg_locks where not granted');
  await vi.waitFor(async () => expect(await waiting()).toBe('1'), 5000);
  child.kill('SIGTERM');
  await vi.waitFor(async () => expect(await health()).toBe(false), 3000);
  await unlock();
  expect(await reading).toMatchObject({ id: 1 });
  expect(await exited).toEqual([0, null]);
});
