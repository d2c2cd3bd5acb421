import { once } from 'node:events';
import { createServer } from 'node:tls';
import { inspect } from 'node:util';
import { redisBackplane } from '@mcp-resources/redis';
import { createClient, createCluster, RESP_TYPES } from 'redis';
import { createClient as createOldestClient, createCluster as createOldestCluster } from 'redis-4';
import { describe, expect, onTestFinished, test } from 'vitest';
import { eventually } from './backplane-contract.fixture.ts';
import { join, startRedis } from './backplanes.fixture.ts';
import { startCable } from './cable.fixture.ts';
import { freePort } from './redis-server.fixture.ts';

const POLICY = { idleMs: 60_000, max: 100 };
const PASSWORD = 'hunter2';

/** All that a logger could print of the error with which starting fails. */
const failure = (options) =>
  redisBackplane(options).then(
    () => expect.unreachable(),
    (error) => inspect(error, { depth: null, showHidden: true }),
  );

describe('a failure at start says why, and not the password', () => {
  const check = async (address, reason, options = {}) => {
    const printed = await failure({ url: `redis://default:${PASSWORD}@${address}`, ...options });
    expect(printed).toContain(`Redis at ${address}`);
    expect(printed).toMatch(reason);
    expect(printed).not.toContain(PASSWORD);
  };

  test('when nothing listens', async () => check(`127.0.0.1:${await freePort()}`, /ECONNREFUSED/));

  test.each([
    ['the password is wrong', ['--requirepass', 'other'], /WRONGPASS/],
    ['Redis quotes the login back', ['--rename-command', 'HELLO', ''], /unknown command/],
    [
      'scripts are forbidden',
      `--user default on >${PASSWORD} ~* &* +@all -eval`.split(' '),
      /NOPERM/,
    ],
    [
      'publishing is forbidden',
      `--user default on >${PASSWORD} ~* &* +@all -publish`.split(' '),
      /NOPERM/,
    ],
    [
      'a command of the session scripts is forbidden',
      `--user default on >${PASSWORD} ~* &* +@all -time`.split(' '),
      /refused a command/,
    ],
  ])('when %s', async (_name, args, reason) => {
    await check(`127.0.0.1:${(await startRedis(...args)).port}`, reason);
  });

  test('when nothing answers', async () => {
    const cable = await startCable((await startRedis()).port);
    onTestFinished(() => cable.close());
    cable.set('silent');
    await check(new URL(cable.url).host, /no answer in 200 ms|timeout/, { timeoutMs: 200 });
  });

  test.each([
    `redis://:${PASSWORD}@127.0.0.1:port`,
    `http://:${PASSWORD}@127.0.0.1:1`,
    `redis://:${PASSWORD}%@127.0.0.1:1`,
    `redis://127.0.0.1:1#${PASSWORD}@127.0.0.1:1`,
    `${PASSWORD}:6379`,
    '',
  ])('when the URL is %j', async (url) => {
    const printed = await failure({ url });
    expect(printed).toContain('The Redis URL must look like');
    expect(printed).not.toContain(PASSWORD);
  });
});

test.each([
  [{}, /either a url or a client/],
  ['redis://127.0.0.1:1', /takes an object/],
  [{ url: 'redis://127.0.0.1:1', keyPrefix: 'a' }, /Unknown option keyPrefix/],
  [{ url: 'redis://127.0.0.1:1', prefix: '' }, /prefix must be/],
  [{ url: 'redis://127.0.0.1:1', timeoutMs: 0 }, /timeoutMs must be/],
  [{ url: 'redis://127.0.0.1:1', maxHeldSize: Number.NaN }, /maxHeldSize must be/],
])('refuses the options %j', (options, message) =>
  expect(redisBackplane(options)).rejects.toThrow(message),
);

test.each([createCluster, createOldestCluster])('refuses a cluster client (%#)', async (create) => {
  const client = create({ rootNodes: [{ url: 'redis://127.0.0.1:1' }] });
  await expect(redisBackplane({ client })).rejects.toThrow(/Clusters.*not supported/);
});

test('refuses the URL of a cluster node, which could keep no session', async () => {
  const busPort = String(await freePort());
  const redis = await startRedis('--cluster-enabled', 'yes', '--cluster-port', busPort);
  await redis.command('CLUSTER', 'ADDSLOTSRANGE', '0', '16383');
  await eventually(async () => expect(await redis.command('CLUSTER', 'INFO')).toMatch('state:ok'));
  expect(await failure({ url: redis.url })).toContain('Redis Cluster is not supported');
});

test.each([
  'redis://127.0.0.1:1?db=3',
  `rediss://127.0.0.1:1/0?password=${PASSWORD}`,
  `unix:///nowhere/redis.sock?db=3&password=${PASSWORD}`,
])('refuses settings that it would ignore, as in %s', async (url) => {
  const printed = await failure({ url });
  expect(printed).toContain('settings after "?"');
  expect(printed).not.toContain(PASSWORD);
});

test('names the host in the TLS handshake, by which hosted services route', async () => {
  const names = [];
  const SNICallback = (name, done) => done(new Error(`No certificate ${names.push(name)}`));
  const server = createServer({ SNICallback }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const { port } = server.address();

  await failure({ url: `rediss://127.0.0.1:${port}` });
  await failure({ url: `rediss://localhost:${port}` });
  const socket = { tls: true, host: 'localhost', port, servername: 'own' };
  await failure({ client: createClient({ socket }) });
  expect(names).toEqual(['localhost', 'own']);
});

test('works with an escaped password, a line end, and an access list that forbids INFO', async () => {
  const rules =
    '~mcp-resources:* resetchannels &mcp-resources:* +@connection +@pubsub +@read +@write -@dangerous +select +eval +time';
  const { port } = await startRedis(...`--user mcp on >p@ss/word ${rules}`.split(' '));
  const { sessions } = await join({ url: `redis://mcp:p%40ss%2Fword@127.0.0.1:${port}/1\r\n` });
  expect(await sessions.create('s', 'record', POLICY)).toBe(true);
  expect((await sessions.hold('s', 'a', 1000)).record).toBe('record');
  await sessions.delete('s');
});

test('takes the settings of the user’s client, and leaves the client as it was', async () => {
  const redis = await startRedis();
  const client = createClient({
    url: `${redis.url}/3`,
    RESP: 2,
    keyPrefix: 'app:',
    commandOptions: { typeMapping: { [RESP_TYPES.BLOB_STRING]: Buffer } },
  }).on('error', () => {});
  await client.connect();
  onTestFinished(() => client.destroy());

  const own = await join({ client });
  const other = await join({ url: `${redis.url}/3`, prefix: 'app:mcp-resources' });
  await other.sessions.create('s', 'record', POLICY);
  expect(await own.sessions.hold('s', 'a', 0)).toEqual({ record: 'record', holders: [] });
  await other.publish('news');
  await eventually(() => expect(own.heard.messages).toEqual(['news']));

  await own.close();
  const reconnected = new Promise((resolve) => client.once('ready', resolve));
  await redis.command('CLIENT', 'KILL', 'TYPE', 'normal');
  await reconnected;
  expect(await client.ping()).toBe('PONG');
});

test('needs only the settings of a client, as one of an older version has no more to give', async () => {
  const redis = await startRedis('--user', 'mcp', 'on', `>${PASSWORD}`, '~*', '&*', '+@all');
  const socket = { host: '127.0.0.1', port: redis.port, keepAlive: 5000 };
  const options = { socket, username: 'mcp', password: PASSWORD, database: 2, name: 'shop' };
  await join({ client: { isPubSubActive: false, options } });
  expect(await redis.command('CLIENT', 'LIST')).toMatch(/name=shop .* db=2 .* user=mcp/);
});

test('takes a client of redis 4.0.0', async () => {
  const redis = await startRedis('--user', 'mcp', 'on', `>${PASSWORD}`, '~*', '&*', '+@all');
  const url = `redis://mcp:${PASSWORD}@127.0.0.1:${redis.port}/2`;
  await join({ client: createOldestClient({ url }) });
  expect(await redis.command('CLIENT', 'LIST')).toMatch(/ db=2 .* user=mcp/);
});

test('connects through a Unix socket', async () => {
  const redis = await startRedis('--unixsocket', 'redis.sock');
  const { dir } = await redis.command('CONFIG', 'GET', 'dir');
  const local = await join({ url: `unix://${dir}/redis.sock?db=1` });
  expect(local.secrets).toEqual((await join({ url: `${redis.url}/1` })).secrets);
});

test('keeps servers apart by prefix and by database', async () => {
  const { url } = await startRedis();
  const servers = await Promise.all(
    [{ url }, { url, prefix: 'other' }, { url: `${url}/1` }].map(join),
  );
  for (const [i, server] of servers.entries()) {
    expect(await server.sessions.hold('s', 'a', 0)).toBeUndefined();
    await server.sessions.create('s', 'record', POLICY);
    await server.publish(`from ${i}`);
  }
  for (const [i, server] of servers.entries()) {
    await server.publish('end');
    await eventually(() => expect(server.heard.messages).toEqual([`from ${i}`, 'end']));
  }
});

test('gives every key the prefix, a version and an expiry', async () => {
  const redis = await startRedis();
  const { sessions } = await join({ url: redis.url, prefix: 'shop' });
  await sessions.create('a', 'record', POLICY);
  await sessions.subscribe('a', 'k', 'x://1', 10);
  await sessions.restore('b', 'record', new Map([['k', 'x://1']]), POLICY);
  await sessions.delete('c');

  const keys = await redis.command('KEYS', '*');
  expect(keys).toHaveLength(7);
  for (const key of keys) {
    expect(key).toMatch(/^shop:v1:/);
    expect(await redis.command('PTTL', key)).toBeGreaterThan(0);
  }
});

test('reports and skips what it cannot read on its own channel', async () => {
  const redis = await startRedis();
  const { heard } = await join({ url: redis.url });
  const foreign = ['hello', 'null', '{"v":2,"signal":"gap"}', '{"v":1,"signal":"other"}'];
  for (const text of foreign) await redis.command('PUBLISH', 'mcp-resources:db0:control', text);
  await eventually(() => expect(heard.errors).toHaveLength(foreign.length));
  expect(heard).toMatchObject({ gaps: 0, messages: [] });
  expect(heard.errors[0].message).toMatch(/foreign or malformed/);
});
