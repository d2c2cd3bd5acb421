import { serveHttp } from '@mcp-resources/transport-http/node';
import { describe, expect, test } from 'vitest';
import { followChallenge, post, rawPost, rawSocket, send } from './client.fixture.ts';
import { UNLISTED_ADDRESS } from './hosts.fixture.ts';
import { listen, read, textOf } from './messages.fixture.ts';
import { authenticate, testServer } from './server.fixture.ts';

async function setUp(options = {}, serverOptions = {}) {
  const fixture = testServer(serverOptions);
  return { ...fixture, ...(await serveHttp(fixture.server, { port: 0, ...options })) };
}

describe('serveHttp', () => {
  test('listens on loopback at /mcp', async () => {
    const { url, httpServer } = await setUp();
    const { address, port } = httpServer.address();
    expect([address, url]).toEqual(['127.0.0.1', `http://127.0.0.1:${port}/mcp`]);
  });

  test.each(['/', '/api/mcp/', '/café'])('serves at %s, whatever follows it', async (path) => {
    const { url } = await setUp({ path });
    for (const suffix of ['', '/', '?a=1']) {
      expect((await post(url + suffix, read('echo://a'))).status).toBe(200);
    }
    expect((await post(`${url}x`, read('echo://a'))).status).toBe(404);
  });

  test.each([
    [{}, 75],
    [{ idleTimeoutMs: 620_000 }, 620],
  ])('keeps an idle connection open, given %o, for %i seconds', async (options, seconds) => {
    const { url } = await setUp(options);
    const { headers } = await post(url, read('echo://a'), { connection: 'keep-alive' });
    expect(headers['keep-alive']).toBe(`timeout=${seconds}`);
  });

  test('escapes what some clients take for the end of a line in a stream', async () => {
    const { server, url } = await setUp();
    const uri = 'live://a\u2028b\u2029c\u0085d';
    const stream = await post(url, listen(uri));
    await stream.block();
    await server.notifyUpdated(uri);
    expect(await stream.block()).toContain(String.raw`live://a\u2028b\u2029c\u0085d`);
  });

  test('tells observers of a request that it refuses itself, once', async () => {
    const { url, server } = await setUp({}, { authenticate, limits: { messageSize: 1000 } });
    const events = [];
    server.observe((event) => events.push(event));
    const authorization = 'Bearer alice';
    await post(url, read('echo://a'), { authorization, 'mcp-name': 'echo://b' });
    await post(url, read('echo://a', { padding: ' '.repeat(1000) }), { authorization });
    await post(url, read('echo://a'), { authorization });
    expect(events).toMatchObject([
      { method: 'resources/read', uri: 'echo://a', outcome: 'invalid', auth: { subject: 'alice' } },
      {
        method: '',
        outcome: 'refused',
        error: { message: expect.stringContaining('messageSize') },
      },
      { outcome: 'ok' },
    ]);
    expect(events.map(({ revision }) => revision)).toEqual([undefined, undefined, '2026-07-28']);
  });

  test('admits the address that it is bound to', async () => {
    const { url } = await setUp({ host: UNLISTED_ADDRESS });
    expect((await post(url, read('echo://a'))).status).toBe(200);
    expect((await post(url, read('echo://a'), { host: 'mcp.example' })).status).toBe(403);
  });

  test('takes a whole URL as the target', async () => {
    const { socket, until } = await rawSocket((await setUp()).url);
    socket.write(rawPost(read('echo://a')).replace('/mcp', 'http://localhost/mcp?a=1'));
    expect(await until('\r\n\r\n')).toMatch(/^HTTP\/1.1 200/);
  });

  test.each([{}, { authorization: 'Bearer brief-300' }])(
    'points to its metadata from a path that ends in a slash, given %o',
    async (headers) => {
      const { url } = await setUp({}, { authenticate });
      const refused = await post(`${url}/`, read('slow://read'), headers);
      expect(await followChallenge(refused)).toMatchObject({ resource: url });
    },
  );

  test.each([
    ['/mcp', 1000, 100],
    ['/mcp', 1001, 413],
    ['/other', 1001, 100],
  ])('answers Expect on %s for %i bytes with %i', async (path, length, status) => {
    const { url } = await setUp({}, { limits: { messageSize: 1000 } });
    const { socket, until } = await rawSocket(url);
    const headers = { expect: '100-continue', 'content-length': length };
    socket.write(rawPost(read('echo://a'), headers, '').replace('/mcp', path));
    expect((await until('\r\n\r\n')).split(' ')[1]).toBe(String(status));
  });

  test('serves the body that follows a 100', async () => {
    const { url } = await setUp();
    const response = await post(url, read('echo://a'), { expect: '100-continue' });
    expect(textOf(await response.json())).toBe('a');
  });

  test('hands other paths to the fallback, and survives its failure', async () => {
    const { url, errors } = await setUp({
      async fallback(request, response) {
        if (request.url !== '/') throw new Error('No such page');
        response.end('Home');
      },
    });
    const { origin } = new URL(url);
    expect(await (await send(`${origin}/`, 'GET')).text()).toBe('Home');
    expect((await send(`${origin}/other`, 'GET')).status).toBe(500);
    expect(errors).toEqual([new Error('No such page')]);
    expect((await post(url, read('echo://a'))).status).toBe(200);
  });

  test('says that a port is in use', async () => {
    const { server, httpServer } = await setUp();
    const { port } = httpServer.address();
    await expect(serveHttp(server, { port })).rejects.toMatchObject({
      code: 'EADDRINUSE',
      message: expect.stringContaining(`Port ${port} on 127.0.0.1 is already in use`),
    });
  });

  test.each([
    { path: 'mcp' },
    { host: '' },
    { host: null },
    { keepAliveMs: 0 },
    { idleTimeoutMs: 0 },
    { sendTimeoutMs: 0 },
    { allowOrigins: [] },
    { streamLifetimeMs: Number.POSITIVE_INFINITY },
    { bodyTimeoutMs: '5' },
    { closeTimeoutMs: Number.NaN },
  ])('names the option in %o', async (options) => {
    await expect(setUp(options)).rejects.toThrow(Object.keys(options)[0]);
  });

  test('has room in its headers for the longest URI', async () => {
    const { url } = await setUp();
    const uri = 'echo://'.padEnd(16_384, '世');
    const name = `=?base64?${Buffer.from(uri).toString('base64')}?=`;
    const response = await post(url, read(uri), { 'mcp-name': name });
    expect(textOf(await response.json())).toBe(uri.slice(7));
  });

  test('gets its 413 to a client that sends everything first', async () => {
    const { socket, received } = await rawSocket((await setUp()).url);
    socket.pause().write(rawPost(read('echo://a'), {}, ' '.repeat(32e6)), () => socket.resume());
    expect(await received).toMatch(/^HTTP\/1.1 413/);
  });

  test.each([
    [408, {}],
    [403, { origin: 'https://app.example' }],
    [413, { 'content-length': 1e9 }],
  ])('drops a connection whose body never comes, after its %i', async (status, headers) => {
    const { socket, received } = await rawSocket((await setUp({ bodyTimeoutMs: 20 })).url);
    socket.write(rawPost(read('echo://a'), { 'content-length': 99, ...headers }, '{'));
    expect(await received).toMatch(`HTTP/1.1 ${status}`);
  });

  test('answers pipelined requests in order, also after refusing one', async () => {
    const { socket, until } = await rawSocket((await setUp()).url);
    const refused = rawPost(read('echo://a'), { 'content-type': 'text/plain' });
    socket.write(rawPost(read('echo://first')) + refused + rawPost(read('echo://last')));
    expect(await until('"last"')).toMatch(/"first".*HTTP\/1.1 415.*"last"/s);
  });

  test('holds nothing for a pipelined request whose client has left', async () => {
    const { url, counts, next, close } = await setUp({ closeTimeoutMs: 600_000 });
    const { socket, until } = await rawSocket(url);
    socket.write(rawPost(listen('live://1')) + rawPost(listen('live://2')));
    await until('acknowledged');
    const unwatched = next('unwatched');
    socket.destroy();
    await unwatched;
    expect(counts.watches).toBe(0);
    await close();
  });

  test('drops a connection that pipelines more than the limit', async () => {
    const { url } = await setUp({}, { limits: { requestsInFlight: 3 } });
    const { socket, received } = await rawSocket(url);
    socket.write(rawPost(listen('live://1')) + rawPost(read('echo://never')).repeat(4));
    expect(await received).not.toContain('never');
  });
});
