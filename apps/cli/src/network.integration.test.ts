import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { complaints, makeFolder, request, run, startHttp } from './command.fixture.ts';
import { parseHost } from './flags.ts';
import { authenticator } from './network.ts';

const URI = 'file:///a.md';
const READ = request('resources/read', { uri: URI });

/** The status of a read over HTTP, and what a read over WebSocket gives. */
async function tryBoth({ url, webSocketUrl }, headers = {}) {
  const [response] = await once(
    httpRequest(url, {
      method: 'POST',
      headers: {
        accept: 'application/json, text/event-stream',
        'content-type': 'application/json',
        'mcp-protocol-version': '2026-07-28',
        'mcp-method': 'resources/read',
        'mcp-name': URI,
        ...headers,
      },
    }).end(READ),
    'response',
  );
  const socket = new WebSocket(webSocketUrl, 'mcp', { headers }).on('open', () =>
    socket.send(READ),
  );
  const outcome = await once(socket, 'message').then(
    ([data]) => JSON.parse(data).result.contents[0].text,
    (error) => Number(/\d+$/.exec(error.message)),
  );
  socket.close();
  return [response.resume().statusCode, outcome];
}

test('the environment’s token guards HTTP and WebSocket', async () => {
  const served = await startHttp(makeFolder(), [], { MCP_RESOURCES_TOKEN: 'sesame\r\n' });
  expect(await tryBoth(served)).toEqual([401, 401]);
  expect(await tryBoth(served, { authorization: 'Bearer sesam' })).toEqual([401, 401]);
  expect(await tryBoth(served, { authorization: 'Bearer sesame' })).toEqual([200, 'Hello']);
});

test('only the allowed hosts and origins get in', async () => {
  const flags = ['--allowed-host', 'a.test, b.test', '--allowed-origin', 'https://app.test'];
  const served = await startHttp(makeFolder(), [...flags, '--allow-unauthenticated']);
  expect(served.url.hostname).toBe('127.0.0.1');
  expect(await tryBoth(served, { host: 'b.test', origin: 'https://app.test' })).toEqual([
    200,
    'Hello',
  ]);
  expect(await tryBoth(served, { host: 'c.test' })).toEqual([403, 403]);
  expect(await tryBoth(served, { origin: 'https://other.test' })).toEqual([403, 403]);
});

test.each([
  [['--allowed-host', 'a.test'], 200],
  [['--allowed-host', 'a.test', '--allowed-origin', 'https://app.test'], 200],
  [['--allowed-host', 'a.test', '--no-explorer'], 200],
  [['--allowed-host', '*'], 403],
])('with %j, the explorer’s own origin gets %i, and its neighbours 403', async (flags, status) => {
  const served = await startHttp(makeFolder(), [...flags, '--allow-unauthenticated']);
  const from = async (origin, host) => (await tryBoth(served, { origin, host }))[0];
  expect(await from('https://a.test', 'a.test')).toBe(status);
  expect(await from('http://a.test:8080', 'a.test:8080')).toBe(status);
  expect(await from('http://a.test:8081', 'a.test:8080')).toBe(403);
  expect(await from('http://b.test', 'b.test')).toBe(403);
});

test('a page on another loopback port is refused', async () => {
  const served = await startHttp(makeFolder());
  expect(await tryBoth(served, { origin: served.url.origin })).toEqual([200, 'Hello']);
  expect(await tryBoth(served, { origin: 'http://127.0.0.1:1' })).toEqual([403, 403]);
});

test('--log tells of a refused token, and never holds one', async () => {
  const served = await startHttp(makeFolder(), ['--log'], { MCP_RESOURCES_TOKEN: 'sesame' });
  let log = '';
  served.child.stderr.on('data', (chunk) => {
    log += chunk;
  });
  await tryBoth(served, { authorization: 'Bearer sesame!' });
  await tryBoth(served, { authorization: 'Bearer sesame' });
  served.child.kill();
  await once(served.child, 'close');
  const outcomes = log.match(/^\{.*/gm).map((line) => JSON.parse(line).outcome);
  expect(outcomes).toEqual(['invalid', 'invalid', 'ok', 'ok']);
  expect(log).not.toContain('sesame');
});

test('a port in use is one line of error', async () => {
  const root = makeFolder();
  const { port } = (await startHttp(root)).url;
  const { status, stderr } = run(['serve', root, '--http', port]);
  expect(status).toBe(1);
  expect(complaints(stderr)).toMatch(new RegExp(`^error: .*${port}.*\n$`));
});

test.each([undefined, '127.8.0.1', 'LocalHost', '::1', '[::1]'])('%s needs no token', (host) => {
  expect(authenticator({ host: host && parseHost(host) }, {})).toBeUndefined();
});

test.each(['0.0.0.0', '::', '0', '192.0.2.1', '127.0.0.1.test', 'localhost.test'])(
  '%j needs a token, or the flag',
  (host) => {
    expect(() => authenticator({ host }, {})).toThrow('--allow-unauthenticated');
    expect(authenticator({ host, allowUnauthenticated: true }, {})).toBeUndefined();
    expect(authenticator({ host }, { MCP_RESOURCES_TOKEN: 'a' })('a')).toMatchObject({
      scopes: [],
    });
  },
);

test('a name for a proxy needs a token too, and one for loopback does not', () => {
  for (const name of ['docs.test', '*']) {
    expect(() => authenticator({ allowedHost: ['localhost', name] }, {})).toThrow(`"${name}"`);
  }
  expect(authenticator({ allowedHost: ['LOCALHOST', '[::1]'] }, {})).toBeUndefined();
});

test.each(['', ' ', 'two words', 'año'])('the token %j is refused', (token) => {
  expect(() => authenticator({}, { MCP_RESOURCES_TOKEN: token })).toThrow('must be visible ASCII');
});
