import { once } from 'node:events';
import { connect, createServer } from 'node:http2';
import { text } from 'node:stream/consumers';
import { createNodeHandler } from '@mcp-resources/transport-http/node';
import { expect, onTestFinished, test, vi } from 'vitest';
import { headersFor, initialize, listen, read, textOf } from './messages.fixture.ts';
import { BIG, testServer } from './server.fixture.ts';

async function setUp(options = {}, serverOptions = {}) {
  const fixture = testServer(serverOptions);
  const handler = createNodeHandler(fixture.server, options);
  const httpServer = createServer(handler).listen(0, '127.0.0.1');
  await once(httpServer, 'listening');
  const session = connect(`http://127.0.0.1:${httpServer.address().port}`);
  onTestFinished(() => {
    session.destroy();
    httpServer.close();
  });

  async function post(message, headers = {}, isWhole = true) {
    const stream = session.request({ ':method': 'POST', ...headersFor(message), ...headers });
    stream.on('error', () => {});
    if (message) stream[isWhole ? 'end' : 'write'](JSON.stringify(message));
    const [head] = await once(stream, 'response');
    return {
      status: head[':status'],
      head,
      stream,
      json: async () => JSON.parse(await text(stream)),
    };
  }
  return { ...fixture, handler, post };
}

test('judges the host by :authority', async () => {
  const { post } = await setUp();
  expect(textOf(await (await post(read('echo://a'))).json())).toBe('a');
  const foreign = await post(read('echo://a'), { ':authority': 'mcp.example' });
  expect((await foreign.json()).error.message).toContain('"mcp.example" is not allowed');
});

test('sends a large answer, and drops a client that takes none of one', async () => {
  const patient = await setUp();
  expect(textOf(await (await patient.post(read('big://text'))).json()).length).toBe(BIG);

  const { post, handler } = await setUp({ sendTimeoutMs: 50, closeTimeoutMs: 600_000 });
  await post(read('big://text'));
  await handler.close();
});

test('streams updates, and stops the watch when the client leaves', async () => {
  const { post, server, next } = await setUp();
  const { stream } = await post(listen('live://1'));
  await server.notifyUpdated('live://1');
  const unwatched = next('unwatched');
  let heard = '';
  for await (const chunk of stream) {
    heard += chunk;
    if (heard.includes('notifications/resources/updated')) break;
  }
  await unwatched;
  expect(heard).toContain('notifications/resources/updated');
});

test('opens, streams and ends a legacy session', async () => {
  const { post } = await setUp();
  const session = { 'mcp-session-id': (await post(initialize())).head['mcp-session-id'] };
  const { status, stream } = await post(undefined, { ...session, ':method': 'GET' });
  const ended = await post(undefined, { ...session, ':method': 'DELETE' });
  expect([status, ended.status]).toEqual([200, 204]);
  expect(await text(stream)).toContain('retry:');
});

test.each([
  [408, 10],
  [413, 2000],
])('ends only the stream whose body never comes, after its %i', async (status, length) => {
  const warn = vi.spyOn(process, 'emitWarning');
  const { post } = await setUp({ bodyTimeoutMs: 100 }, { limits: { messageSize: 1000 } });
  const late = await post(read('echo://a', { padding: ' '.repeat(length) }), {}, false);
  await once(late.stream.resume(), 'close');
  expect([late.status, (await post(read('echo://a'))).status]).toEqual([status, 200]);
  expect(warn).not.toHaveBeenCalled();
});
