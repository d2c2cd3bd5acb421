import { describe, expect, test } from 'vitest';
import { connect, legacy, modern, modernMeta, serve } from '../server.fixture.ts';

const ping = (id) => ({ jsonrpc: '2.0', id, method: 'ping' });
const read = (id, uri) => ({ jsonrpc: '2.0', id, method: 'resources/read', params: { uri } });
const cancel = (requestId) => ({
  jsonrpc: '2.0',
  method: 'notifications/cancelled',
  params: { requestId },
});

function withHangingRead(options = {}) {
  return serve(options).server.resource('x://hang', {
    name: 'Hang',
    read: () => new Promise(() => {}),
  });
}

describe('the envelope', () => {
  test.each([
    ['{"jsonrpc":', -32700, undefined],
    ['42', -32600, undefined],
    ['null', -32600, undefined],
    ['{}', -32600, undefined],
    ['[]', -32600, undefined],
    ['{"jsonrpc":"1.0","id":1,"method":"ping"}', -32600, 1],
    ['{"jsonrpc":"2.0","id":"a","method":7}', -32600, 'a'],
    ['{"jsonrpc":"2.0","id":null,"method":"ping"}', -32600, undefined],
    ['{"jsonrpc":"2.0","id":9007199254740993,"method":"ping"}', -32600, undefined],
    ['{"jsonrpc":"2.0","id":0,"method":"ping","params":[]}', -32600, 0],
    ['{"jsonrpc":"2.0","id":1,"method":"ping","params":{"_meta":7}}', -32602, 1],
    ['{"jsonrpc":"2.0","id":1,"method":"resources/list"}', -32602, 1],
  ])('%s gets %i, and the connection carries on', async (text, code, id) => {
    const peer = connect(serve().server);
    peer.sendText(text, id);
    expect(peer.received).toEqual([
      { jsonrpc: '2.0', id, error: { code, message: expect.any(String) } },
    ]);
    expect(await peer.request('resources/list', { _meta: modernMeta })).toMatchObject({
      resources: [],
    });
  });

  test('notifications and stray responses get no answer', () => {
    const peer = connect(serve().server);
    peer.send({ jsonrpc: '2.0', method: 'notifications/unheard-of' });
    peer.send({ jsonrpc: '2.0', method: 'notifications/cancelled' });
    peer.send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: [] });
    peer.send({ jsonrpc: '2.0', id: 1, result: {} });
    peer.send({ jsonrpc: '2.0', id: null, error: { code: -32700, message: 'Parse error' } });
    expect(peer.received).toEqual([]);
  });

  test('an id that is still in flight is refused', async () => {
    const peer = await legacy(withHangingRead());
    peer.send(read('a', 'x://hang'));
    expect((await peer.exchange(ping('a'))).error.code).toBe(-32600);
  });

  test.each(['nothing/here', 'constructor', '__proto__'])(
    'the method %s is not found',
    async (method) => {
      const { server } = serve();
      await expect(modern(server)(method)).rejects.toMatchObject({ code: -32601 });
      await expect((await legacy(server)).request(method)).rejects.toMatchObject({ code: -32601 });
    },
  );
});

describe('revisions', () => {
  test.each([
    ['2024-11-05', '2024-11-05'],
    ['2025-06-18', '2025-06-18'],
    ['2026-07-28', '2025-11-25'],
    ['1999-01-01', '2025-11-25'],
  ])('initialize with %s settles on %s', async (asked, settled) => {
    expect((await legacy(serve().server, asked)).initialized.protocolVersion).toBe(settled);
  });

  test('an unknown revision in _meta lists those that are served', async () => {
    const _meta = { ...modernMeta, 'io.modelcontextprotocol/protocolVersion': '2099-01-01' };
    await expect(
      connect(serve().server).request('server/discover', { _meta }),
    ).rejects.toMatchObject({
      code: -32022,
      data: {
        requested: '2099-01-01',
        supported: expect.arrayContaining(['2026-07-28', '2024-11-05']),
      },
    });
  });

  test("each era is refused the other's methods, on one connection", async () => {
    const peer = await legacy(serve().server);
    await expect(peer.request('server/discover')).rejects.toMatchObject({ code: -32601 });
    await expect(peer.request('ping', { _meta: modernMeta })).rejects.toMatchObject({
      code: -32601,
    });
    expect(await peer.request('resources/list', { _meta: modernMeta })).toMatchObject({
      resultType: 'complete',
    });
    expect(await peer.request('resources/list')).toEqual({ resources: [] });
  });
});

describe('batches', () => {
  test('get one answer, without the notifications and what was cancelled', async () => {
    const peer = await legacy(withHangingRead(), '2025-03-26');
    const initialize = { jsonrpc: '2.0', id: 'i', method: 'initialize' };
    const batch = [
      ping('a'),
      read('b', 'x://hang'),
      cancel('b'),
      read('c', 'x://none'),
      initialize,
    ];
    const answers = await peer.exchange(batch, 'batch');
    expect(answers.map(({ id, error }) => [id, error?.code]).sort()).toEqual([
      ['a', undefined],
      ['c', -32002],
      ['i', -32600],
    ]);
  });

  test('of notifications alone get none', async () => {
    const peer = await legacy(serve().server, '2025-03-26');
    peer.send([cancel(1), cancel(2)]);
    expect(peer.received).toHaveLength(1);
  });

  test.each([
    ['2024-11-05', null],
    ['2025-06-18', null],
    ['2025-11-25', undefined],
  ])('are refused on %s', async (revision, id) => {
    const peer = await legacy(serve().server, revision);
    peer.send([ping('a')]);
    expect(peer.received.at(-1)).toEqual({
      jsonrpc: '2.0',
      id,
      error: { code: -32600, message: expect.stringContaining('2025-03-26') },
    });
  });
});

describe('limits', () => {
  test('requestsInFlight refuses the next request, until one ends', async () => {
    const peer = await legacy(withHangingRead({ limits: { requestsInFlight: 2 } }));
    peer.send(read('a', 'x://hang'));
    peer.send(read('b', 'x://hang'));
    await expect(peer.request('ping')).rejects.toEqual({
      code: -31001,
      message: 'Too many requests in flight: limits.requestsInFlight is 2',
    });
    peer.send(cancel('a'));
    expect(await peer.request('ping')).toEqual({});
  });

  test('statelessRequests counts all exchanges together, but no listen stream', () => {
    const { endpoint } = withHangingRead({ limits: { statelessRequests: 1 } });
    const refusals = [];
    const channel = {
      send: () => true,
      close() {},
      reply: (_json, refusal) => refusals.push(refusal),
    };
    const exchange = (method, params) =>
      endpoint.exchange(
        { jsonrpc: '2.0', id: 1, method, params: { _meta: modernMeta, ...params } },
        channel,
      );

    exchange('subscriptions/listen', { notifications: { resourcesListChanged: true } });
    const hanging = exchange('resources/read', { uri: 'x://hang' });
    exchange('server/discover', {});
    hanging.abort();
    exchange('server/discover', {});
    expect(refusals).toEqual(['busy', undefined]);
  });

  test('listenRequests counts those of all connections together', async () => {
    const { server } = serve({ limits: { listenRequests: 1 } });
    const params = { _meta: modernMeta, notifications: { resourcesListChanged: true } };
    const first = connect(server);
    first.send({ jsonrpc: '2.0', id: 'a', method: 'subscriptions/listen', params });
    const another = () => modern(server)('subscriptions/listen', { notifications: {} });
    await expect(another()).rejects.toMatchObject({ code: -31001 });
    first.send(cancel('a'));
    await expect(another()).resolves.toMatchObject({ resultType: 'complete' });
  });

  test('uriLength is refused without an echo of the URI', async () => {
    await expect(
      modern(serve().server)('resources/read', { uri: 'x'.repeat(16_385) }),
    ).rejects.toEqual({
      code: -32602,
      message: 'The URI has 16385 characters, over limits.uriLength of 16384',
    });
  });

  test('nesting is refused at any depth', () => {
    const peer = connect(serve().server.tool('t', { call: () => '' }));
    const deep = `${'['.repeat(100_000)}${']'.repeat(100_000)}`;
    const params = `{"_meta":${JSON.stringify(modernMeta)},"name":"t","arguments":{"a":${deep}}}`;
    peer.sendText(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${params}}`, 1);
    expect(peer.received[0].error).toMatchObject({
      code: -32602,
      message: expect.stringContaining('limits.nesting'),
    });
  });

  test('logs for a reader that has stalled stop growing, and the answer still goes out', async () => {
    const { server } = serve();
    server.resource('x://chatty', {
      name: 'Chatty',
      read(_, { log }) {
        for (let line = 0; line < 10_000; line++) log('info', 'x'.repeat(1000));
        return 'done';
      },
    });
    const sent = [];
    const connection = server.endpoint.connect({ send: (json) => !sent.push(json), close() {} });
    const _meta = { ...modernMeta, 'io.modelcontextprotocol/logLevel': 'info' };
    connection.receive(
      JSON.stringify({
        jsonrpc: '2.0',
        id: 1,
        method: 'resources/read',
        params: { _meta, uri: 'x://chatty' },
      }),
    );
    expect(sent.length).toBeLessThan(1100);
    expect(sent.at(-1)).toContain('"done"');
  });
});
