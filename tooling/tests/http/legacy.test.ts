import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { describe, expect, test } from 'vitest';
import { openSession, post, send, start } from './client.fixture.ts';
import { HOSTS } from './hosts.fixture.ts';
import {
  headersFor,
  INITIALIZED,
  initialize,
  legacy,
  MODERN,
  modern,
  textOf,
} from './messages.fixture.ts';
import { testServer } from './server.fixture.ts';

const read = (uri: string, id = 1) => legacy('resources/read', { uri }, id);
const subscribe = (uri: string) => legacy('resources/subscribe', { uri });

describe.each(HOSTS)('legacy sessions through $name', ({ serve }) => {
  async function setUp(serverOptions = {}, options = {}) {
    const fixture = testServer(serverOptions);
    const { url } = await serve(fixture.server, options);
    return { ...fixture, url, session: await openSession(url) };
  }

  test('serve the 1.x client from initialize to DELETE', async () => {
    const { url } = await setUp();
    const transport = new StreamableHTTPClientTransport(new URL(url));
    const client = new Client({ name: 'test', version: '1.0.0' });
    await client.connect(transport);
    expect((await client.readResource({ uri: 'echo://hi' })).contents[0].text).toBe('hi');
    const session = { 'mcp-session-id': transport.sessionId };
    await transport.terminateSession();
    await client.close();
    expect((await post(url, legacy('ping'), session)).status).toBe(404);
  });

  test('get no id from an initialize that fails', async () => {
    const { url } = await setUp();
    const response = await post(url, legacy('initialize'));
    expect(response.headers['mcp-session-id']).toBeUndefined();
    expect((await response.json()).error.code).toBe(-32602);
  });

  test.each([
    [{ 'mcp-protocol-version': MODERN, 'mcp-method': 'initialize' }, 200, undefined],
    [{ 'mcp-protocol-version': '2099-01-01' }, 200, undefined],
    [{ 'mcp-protocol-version': 'latest' }, 400, -32022],
    [{ 'mcp-method': 'resources/read' }, 400, -32020],
  ])('are answered, when they initialize with %o, with %i', async (headers, status, code) => {
    const response = await post((await setUp()).url, initialize(), headers);
    expect([response.status, (await response.json()).error?.code]).toEqual([status, code]);
    expect('mcp-session-id' in response.headers).toBe(status === 200);
  });

  test('carry no modern request past the check of its headers', async () => {
    const { url, counts } = await setUp();
    const session = await openSession(url, {}, '2025-03-26');
    const headers = { ...session, 'mcp-name': 'echo://other' };
    const request = modern('resources/read', { uri: 'big://text' }, {}, 2);
    for (const [message, code] of [
      [request, -32020],
      [[legacy('ping'), request], -32600],
    ]) {
      const response = await post(url, message, headers);
      expect([response.status, (await response.json()).error.code]).toEqual([400, code]);
    }
    expect(counts.bigReads).toBe(0);
  });

  test.each(['POST', 'GET', 'DELETE'])('check the headers of %s', async (method) => {
    const { url, session } = await setUp();
    const body = method === 'POST' ? JSON.stringify(legacy('ping')) : undefined;
    const status = async (headers) =>
      (await send(url, method, { ...headersFor({}), ...headers }, body)).status;
    expect(await status({})).toBe(400);
    expect(await status({ 'mcp-session-id': 'unknown' })).toBe(404);
    expect(await status({ ...session, 'mcp-protocol-version': '1999-01-01' })).toBe(400);
    expect(await status({ ...session, 'mcp-protocol-version': '2025-03-26' })).toBeLessThan(300);
  });

  test('get 202 for a notification', async () => {
    const { url, session } = await setUp();
    const response = await post(url, INITIALIZED, session);
    expect([response.status, await response.text()]).toEqual([202, '']);
  });

  test('never get 404, which would end them, for an unknown method', async () => {
    const { url, session } = await setUp();
    const response = await post(url, legacy('no/such'), session);
    expect([response.status, (await response.json()).error.code]).toEqual([200, -32601]);
  });

  test('take a batch on the revision that has them', async () => {
    const { url } = await setUp();
    const session = await openSession(url, {}, '2025-03-26');
    const response = await post(url, [read('echo://a', 1), read('echo://b', 2)], session);
    expect((await response.json()).map(textOf).sort()).toEqual(['a', 'b']);
  });

  test.each(['text/event-stream', 'application/json'])(
    'are asked a question on the stream of the request, having accepted %s',
    async (accept) => {
      const { url, session } = await setUp();
      const stream = await post(url, read('ask://name'), { ...session, accept });
      const { id, method } = await stream.message();
      expect(method).toBe('elicitation/create');
      const answer = { jsonrpc: '2.0', id, result: { action: 'decline' } };
      expect((await post(url, answer, session)).status).toBe(202);
      expect(textOf(await stream.message())).toBe('decline');
    },
  );

  test('get an empty stream for a request that they cancel', async () => {
    const { url, session, next } = await setUp();
    const reading = next('reading');
    const pending = post(url, read('slow://read', 5), session);
    await reading;
    const cancel = { jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: 5 } };
    await post(url, cancel, session);
    const response = await pending;
    expect([response.status, response.headers['content-type']]).toEqual([200, 'text/event-stream']);
    expect(await response.message()).toBeUndefined();
  });

  test('have a request aborted when its POST is dropped', async () => {
    const { url, session, next } = await setUp();
    const [reading, aborted] = [next('reading'), next('aborted')];
    const headers = { ...headersFor({}), ...session };
    const request = start(url, 'POST', headers, JSON.stringify(read('slow://read')));
    await reading;
    request.destroy();
    await aborted;
    expect((await post(url, legacy('ping'), session)).status).toBe(200);
  });

  test('stop watching when the client vanishes, and catch up when it is back', async () => {
    const { url, session, server, next, counts } = await setUp({
      timeouts: { sessionGraceMs: 20 },
    });
    const stream = await send(url, 'GET', session);
    await post(url, subscribe('live://1'), session);
    await server.notifyUpdated('live://1');
    expect((await stream.message()).params.uri).toBe('live://1');

    const unwatched = next('unwatched');
    stream.hangUp();
    await unwatched;
    await server.notifyUpdated('live://1');
    const again = await send(url, 'GET', session);
    let message = await again.message();
    while (message.method !== 'notifications/resources/updated') message = await again.message();
    expect([message.params.uri, counts.watches]).toEqual(['live://1', 1]);
  });

  test('lose their stream on DELETE', async () => {
    const { url, session } = await setUp();
    const stream = await send(url, 'GET', session);
    expect((await send(url, 'DELETE', session)).status).toBe(204);
    expect(await stream.message()).toBeUndefined();
  });

  test('outlive a stream that has lived long enough', async () => {
    const { url, session } = await setUp({}, { streamLifetimeMs: 20 });
    expect(await (await send(url, 'GET', session)).text()).toMatch(/\nretry: 1000\n\n$/);
    expect((await post(url, legacy('ping'), session)).status).toBe(200);
  });

  test('may take longer over a question than a subscription stream lives', async () => {
    const { url, session } = await setUp({}, { streamLifetimeMs: 20 });
    const stream = await post(url, read('ask://name'), session);
    const { id } = await stream.message();
    await (await send(url, 'GET', session)).text();
    await post(url, { jsonrpc: '2.0', id, result: { action: 'decline' } }, session);
    expect(textOf(await stream.message())).toBe('decline');
  });

  test('are spared by the cap while they are active', async () => {
    const { url, session } = await setUp({ limits: { sessions: 1 } });
    await send(url, 'GET', session);
    expect((await post(url, initialize())).status).toBe(429);
    expect((await post(url, legacy('ping'), session)).status).toBe(200);
  });
});
