import { once } from 'node:events';
import { createServer } from 'node:http';
import { serveWebSocket } from '@mcp-resources/transport-websocket';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { WebSocketClientTransport } from '@modelcontextprotocol/sdk/client/websocket.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { listening } from '../http/hosts.fixture.ts';
import { listen, read, textOf } from '../http/messages.fixture.ts';
import { ERAS, expectReadAndUpdate } from '../http/official-clients.fixture.ts';
import { BIG, testServer } from '../http/server.fixture.ts';
import { connect, setUp } from './client.fixture.ts';

// The SDK's transport wants the global, which Node 20 lacks.
vi.stubGlobal('WebSocket', WebSocket);

test('serves the 1.x client', async () => {
  const client = new Client({ name: 'test', version: '1.0.0' });
  await client.connect(new WebSocketClientTransport(new URL((await setUp()).url)));
  expect((await client.readResource({ uri: 'echo://año' })).contents[0].text).toBe('año');
  await client.close();
});

test.each(ERAS)('serves the 2.x client on the 1.x transport, in the %s era', async (era) => {
  const { url, server } = await setUp();
  const transport = new WebSocketClientTransport(new URL(url));
  await expectReadAndUpdate(era, transport, () => server.notifyUpdated('live://1'));
});

test('answers a frame that is not JSON, and carries on', async () => {
  const { socket, receive, ask } = await connect((await setUp()).url);
  socket.send('{');
  expect((await receive()).error.code).toBe(-32700);
  expect(textOf(await ask(read('echo://a')))).toBe('a');
});

test('serves a message that begins with a byte order mark', async () => {
  const { socket, receive } = await connect((await setUp()).url);
  socket.send(`\uFEFF${JSON.stringify(read('echo://a'))}`);
  expect(textOf(await receive())).toBe('a');
});

test('closes with 1008 on a message in too many fragments', async () => {
  const { socket, closed } = await connect((await setUp()).url);
  for (let count = 0; count <= 16_384; count++) socket.send(' ', { fin: false });
  expect(await closed).toBe(1008);
});

test('takes a message of the largest size, in fragments', async () => {
  const { url } = await setUp({}, { limits: { messageSize: 1000 } });
  const { socket, receive } = await connect(url);
  const json = JSON.stringify(read('echo://a'), null, 1).padEnd(1000);
  socket.send(json.slice(0, 10), { fin: false });
  socket.send(json.slice(10));
  expect(textOf(await receive())).toBe('a');
});

test.each([
  [1003, 'a binary frame', Buffer.from('{}'), true],
  [1007, 'text that is not UTF-8', Buffer.from([0xff]), false],
  [1009, 'a message past the limit', ' '.repeat(1001), false],
])('closes with %i on %s', async (code, _name, data, binary) => {
  const { url, counts, errors } = await setUp({}, { limits: { messageSize: 1000 } });
  const { socket, closed, ask } = await connect(url);
  await ask(listen('live://1'));
  socket.send(data, { binary });
  expect([await closed, counts.watches, errors]).toEqual([code, 0, []]);
});

test('aborts requests and stops watches when the client vanishes', async () => {
  const { url, next, counts } = await setUp();
  const { socket, ask, send } = await connect(url);
  await ask(listen('live://1'));
  const reading = next('reading');
  send(read('slow://read', {}, 2));
  await reading;
  const cleanedUp = Promise.all([next('aborted'), next('unwatched')]);
  socket.terminate();
  await cleanedUp;
  expect(counts.watches).toBe(0);
});

test('drops a peer that answers no ping, and keeps one that does', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const { url } = await setUp({ heartbeatMs: 1000 });
  const alive = await connect(url);
  const dead = await connect(url, ['mcp'], { autoPong: false });

  vi.advanceTimersByTime(1000);
  await Promise.all([once(alive.socket, 'ping'), once(dead.socket, 'ping')]);
  // A handshake takes the server past the pong, which was sent before it.
  await connect(url);
  vi.advanceTimersByTime(1000);
  expect(await dead.closed).toBe(1006);
  expect(textOf(await alive.ask(read('echo://a')))).toBe('a');
});

test('drops a client that takes nothing of its answer, however much it sends', async () => {
  const { url, next, counts } = await setUp({ heartbeatMs: 200 });
  const { socket, ask, send } = await connect(url);
  await ask(listen('live://1'));
  const unwatched = next('unwatched');
  socket.pause();
  send(read('big://text', {}, 2));
  const chatter = setInterval(() => socket.pong(), 20);
  onTestFinished(() => clearInterval(chatter));
  await unwatched;
  expect(counts.watches).toBe(0);
});

test('keeps a client that takes a little of its answer between any two pings', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'setImmediate'] });
  onTestFinished(() => void vi.useRealTimers());
  const httpServer = createServer();
  await listening(httpServer);
  const { url } = await serveWebSocket(testServer().server, {
    httpServer,
    heartbeatMs: 1000,
    closeTimeoutMs: 0,
  });
  const [[socket], { ask }] = await Promise.all([
    once(httpServer, 'connection'),
    connect(url, ['mcp'], { autoPong: false }),
  ]);
  let pings = 0;
  socket.on('drain', () => {
    if (pings++ < 200) vi.advanceTimersByTime(1001);
  });
  expect(textOf(await ask(read('big://text'))).length).toBe(BIG);
  expect(pings).toBeGreaterThan(100);
});

test('cuts no character of a large answer, and lets no other message into it', async () => {
  const { url, server } = await setUp();
  const text = '😀é'.repeat(200_000);
  server.resource('large://text', { name: 'Large', read: async () => text });
  const { send, receive } = await connect(url);
  for (const id of [1, 2]) send(read('large://text', {}, id));
  expect([textOf(await receive()) === text, textOf(await receive()) === text]).toEqual([
    true,
    true,
  ]);
});

test('serves no more requests of a peer that does not read, until it does', async () => {
  const { url, next, counts } = await setUp();
  const slow = await connect(url);
  const started = next('big');
  slow.socket.pause();
  for (const id of [1, 2, 3, 4]) slow.send(read('big://text', {}, id));
  await started;
  const other = await connect(url);
  expect(textOf(await other.ask(read('echo://a')))).toBe('a');
  expect(counts.bigReads).toBe(1);

  slow.socket.resume();
  for (const id of [1, 2, 3, 4]) {
    const answer = await slow.receive();
    expect([answer.id, textOf(answer).length]).toEqual([id, BIG]);
  }
});

test('merges the updates of a peer that does not read, and loses none', async () => {
  const { url, server } = await setUp();
  const { socket, ask, receive } = await connect(url);
  const busy = `live://${'a'.repeat(8000)}`;
  await ask(listen(busy, 'live://last'));
  socket.pause();
  for (let count = 0; count < 5000; count++) await server.notifyUpdated(busy);
  await server.notifyUpdated('live://last');
  socket.resume();
  let heard = 0;
  while ((await receive()).params.uri === busy) heard++;
  expect(heard).toBeGreaterThan(0);
  expect(heard).toBeLessThan(2500);
});
