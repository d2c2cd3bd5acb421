import { describe, expect, test } from 'vitest';
import { post, send, start } from './client.fixture.ts';
import { HOSTS } from './hosts.fixture.ts';
import {
  headersFor,
  LEGACY,
  legacy,
  listen,
  MODERN,
  modern,
  read,
  textOf,
  VERSION_KEY,
} from './messages.fixture.ts';
import { testServer } from './server.fixture.ts';

const wrap = (text: string) => `=?base64?${Buffer.from(text).toString('base64')}?=`;

describe.each(HOSTS)('modern requests through $name', ({ serve }) => {
  async function setUp(options = {}, serverOptions = {}) {
    const fixture = testServer(serverOptions);
    return { ...fixture, ...(await serve(fixture.server, options)) };
  }

  test('are answered in plain JSON, with no session', async () => {
    const { url } = await setUp();
    const response = await post(url, read('echo://hi'), { 'mcp-session-id': 'ignored' });
    expect(response.status).toBe(200);
    expect(response.headers['content-type']).toBe('application/json');
    expect(response.headers['mcp-session-id']).toBeUndefined();
    expect(textOf(await response.json())).toBe('hi');
  });

  test('switch to a stream when something comes before the answer', async () => {
    const { url } = await setUp();
    const response = await post(url, read('progress://read', { progressToken: 7 }));
    expect(response.headers).toMatchObject({
      'content-type': 'text/event-stream',
      'x-accel-buffering': 'no',
    });
    expect(await response.message()).toMatchObject({ method: 'notifications/progress' });
    expect(textOf(await response.message())).toBe('done');
    expect(await response.message()).toBeUndefined();
  });

  test('get 202 and no body for a notification, which needs no headers', async () => {
    const { url } = await setUp();
    const { id: _, ...notification } = modern('notifications/cancelled', { requestId: 9 });
    const response = await post(url, notification, { 'mcp-method': undefined });
    expect([response.status, await response.text()]).toEqual([202, '']);
  });

  test.each([
    ['no version', { 'mcp-protocol-version': undefined }],
    ['a legacy version', { 'mcp-protocol-version': LEGACY }],
    ['no method', { 'mcp-method': undefined }],
    ['another method', { 'mcp-method': 'resources/list' }],
    ['the method in capitals', { 'mcp-method': 'RESOURCES/READ' }],
    ['no name', { 'mcp-name': undefined }],
    ['another name', { 'mcp-name': 'echo://other' }],
    ['another name in base64', { 'mcp-name': wrap('echo://other') }],
    ['unpadded base64', { 'mcp-name': wrap('echo://hello1').replace('==', '') }],
  ])('are refused with %s in the headers', async (_name, headers) => {
    const { url } = await setUp();
    const response = await post(url, read('echo://hello1', {}, 42), headers);
    expect(response.status).toBe(400);
    expect(await response.json()).toMatchObject({ id: 42, error: { code: -32020 } });
  });

  test('carry any URI in base64', async () => {
    const { url } = await setUp();
    const uri = 'echo://año/世界';
    const response = await post(url, read(uri), { 'mcp-name': wrap(uri) });
    expect(textOf(await response.json())).toBe('año/世界');
  });

  test('have their mirrored tool arguments checked', async () => {
    const { url, server } = await setUp();
    server.tool('query', {
      description: 'Runs a query',
      input: {
        type: 'object',
        properties: { region: { type: 'string', 'x-mcp-header': 'Region' } },
      },
      call: () => 'ran',
    });
    const call = modern('tools/call', { name: 'query', arguments: { region: 'eu' } });
    expect((await post(url, call, { 'Mcp-Param-Region': 'eu' })).status).toBe(200);
    for (const region of ['us', undefined]) {
      const response = await post(url, call, { 'Mcp-Param-Region': region });
      expect([response.status, (await response.json()).error.code]).toEqual([400, -32020]);
    }
  });

  test.each([
    ['an unknown method', modern('no/such'), 404, -32601],
    ['initialize', modern('initialize'), 404, -32601],
    ['an unknown version', read('echo://a', { [VERSION_KEY]: '2099-01-01' }), 400, -32022],
    ['no _meta', legacy('server/discover'), 400, -32602],
    ['a capability that was not declared', read('ask://name'), 400, -32021],
    ['a batch', [read('echo://a')], 400, -32600],
    ['a missing resource', read('no://such'), 200, -32602],
  ])('get the status for %s', async (_name, message, status, code) => {
    const { url } = await setUp();
    const headers = { 'mcp-protocol-version': MODERN, 'mcp-method': message.method };
    const response = await post(url, message, { ...headers, ...headersFor(message) });
    expect([response.status, (await response.json()).error.code]).toEqual([status, code]);
  });

  test('get 400, and no id, for a response', async () => {
    const { url } = await setUp();
    const message = { jsonrpc: '2.0', id: 1, result: {} };
    const response = await post(url, message, { 'mcp-protocol-version': MODERN });
    const { id, error } = await response.json();
    expect([response.status, id, error.code]).toEqual([400, undefined, -32600]);
  });

  test('get 429 past the limit on requests', async () => {
    const { url, next } = await setUp({}, { limits: { statelessRequests: 1 } });
    const reading = next('reading');
    const first = post(url, read('slow://read'));
    const finish = await reading;
    const second = await post(url, read('echo://a'));
    expect([second.status, second.headers['retry-after']]).toEqual([429, '1']);
    finish('done');
    expect((await first).status).toBe(200);
  });

  test.each(['GET', 'DELETE', 'PUT'])('get 405 for %s', async (method) => {
    const { url } = await setUp();
    const response = await send(url, method, { 'mcp-protocol-version': MODERN });
    expect(response.status).toBe(405);
    expect(response.headers.allow).toContain('POST');
  });

  test('are cancelled by a disconnect', async () => {
    const { url, next, errors } = await setUp();
    const [reading, aborted] = [next('reading'), next('aborted')];
    const message = read('slow://read');
    const request = start(url, 'POST', headersFor(message), JSON.stringify(message));
    await reading;
    request.destroy();
    await aborted;
    expect(errors).toEqual([]);
  });

  test('listen until the client closes the stream', async () => {
    const { url, server, next, counts } = await setUp();
    const stream = await post(url, listen('live://1'));
    expect((await stream.message()).method).toBe('notifications/subscriptions/acknowledged');
    await server.notifyUpdated('live://1');
    expect((await stream.message()).params.uri).toBe('live://1');
    const unwatched = next('unwatched');
    stream.hangUp();
    await unwatched;
    expect(counts.watches).toBe(0);
  });

  test('get keep-alive comments on a quiet stream', async () => {
    const { url } = await setUp({ keepAliveMs: 10 });
    const stream = await post(url, listen('live://1'));
    await stream.message();
    expect([await stream.block(), await stream.block()]).toEqual([':', ':']);
  });

  test('end gracefully when their stream has lived long enough', async () => {
    const { url, counts } = await setUp({ streamLifetimeMs: 20 });
    const stream = await post(url, listen('live://1'));
    await stream.message();
    expect(await stream.message()).toMatchObject({ id: 1, result: { resultType: 'complete' } });
    expect(await stream.message()).toBeUndefined();
    expect(counts.watches).toBe(0);
  });

  test('have updates merged while they do not read, and lose none', async () => {
    const { url, server } = await setUp();
    const busy = `live://${'a'.repeat(8000)}`;
    const stream = await post(url, listen(busy, 'live://last'));
    await stream.message();
    for (let count = 0; count < 5000; count++) await server.notifyUpdated(busy);
    await server.notifyUpdated('live://last');
    let heard = 0;
    while ((await stream.message()).params.uri === busy) heard++;
    expect(heard).toBeGreaterThan(0);
    expect(heard).toBeLessThan(2500);
  });
});
