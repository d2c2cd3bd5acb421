import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { openSession, post, send } from './client.fixture.ts';
import { HOSTS } from './hosts.fixture.ts';
import { headersFor, listen, read, textOf } from './messages.fixture.ts';
import { BIG, testServer } from './server.fixture.ts';

// Longer than a test may take, so that nothing passes by waiting for the deadline.
const NEVER = 600_000;

describe.each(HOSTS)('closing $name', ({ serve }) => {
  async function setUp(closeTimeoutMs = NEVER) {
    const fixture = testServer();
    return { ...fixture, ...(await serve(fixture.server, { closeTimeoutMs })) };
  }

  test('lets a read in flight finish, and takes no new one', async () => {
    const { url, close, next } = await setUp();
    const reading = next('reading');
    const pending = post(url, read('slow://read'), { connection: 'keep-alive' });
    const finish = await reading;
    const closed = close();
    const late = await post(url, read('echo://a')).catch((error) => ({ status: error.code }));
    expect([503, 'ECONNREFUSED']).toContain(late.status);
    finish('in time');
    expect(textOf(await (await pending).json())).toBe('in time');
    await closed;
  });

  test('lets a large answer reach a slow reader', async () => {
    const { url, close } = await setUp();
    const response = await post(url, read('big://text'));
    const closed = close();
    expect(textOf(await response.json()).length).toBe(BIG);
    await closed;
  });

  test('ends the subscriptions of both eras gracefully', async () => {
    const { url, close } = await setUp();
    const stream = await post(url, listen('live://1'));
    await stream.message();
    const sessionStream = await send(url, 'GET', await openSession(url));
    await close();
    expect(await stream.message()).toMatchObject({ id: 1, result: { resultType: 'complete' } });
    expect(await stream.message()).toBeUndefined();
    expect(await sessionStream.message()).toBeUndefined();
  });

  test('aborts what outlasts the deadline', async () => {
    const { url, close, next } = await setUp(20);
    const [reading, aborted] = [next('reading'), next('aborted')];
    const pending = post(url, read('slow://read')).catch((error) => ({ status: error.code }));
    await reading;
    await Promise.all([close(), close(), aborted]);
    expect([503, 'ECONNRESET']).toContain((await pending).status);
  });

  test('happens when the server closes', async () => {
    const { url, server } = await setUp();
    const stream = await post(url, listen('live://1'));
    await stream.message();
    await server.close();
    expect(await stream.message()).toMatchObject({ id: 1, result: { resultType: 'complete' } });
    const late = await post(url, read('echo://a')).catch((error) => ({ status: error.code }));
    expect([503, 'ECONNREFUSED']).toContain(late.status);
  });
});

test.each(['http', 'server'])('a process ends by itself after %s.close()', async (closed) => {
  const message = listen('live://1');
  const program = `
    import { once } from 'node:events';
    import { connect } from 'node:net';
    import { WebSocket } from 'ws';

    server.resource('live://1', { name: 'Live', read: () => '' });
    const options = { closeTimeoutMs: ${NEVER} };
    const http = await serveHttp(server, { ...options, port: 0, streamLifetimeMs: ${NEVER} });
    const ws = await serveWebSocket(server, { ...options, httpServer: http.httpServer });

    await once(connect(http.httpServer.address().port, '127.0.0.1'), 'connect');
    const socket = new WebSocket(ws.url).on('close', (code) => console.log(code));
    await once(socket, 'open');
    const request = ${JSON.stringify({ headers: headersFor(message), body: JSON.stringify(message) })};
    const stream = await fetch(http.url, { method: 'POST', ...request });
    await ${closed}.close();
    await stream.text();
  `;
  expect(await run(program)).toEqual({ stdout: '1001\n', stderr: '' });
});

test.each([
  ['serveHttp', 'await server.close(); const starting = serveHttp(server, { port: 0 })'],
  ['serveHttp', 'const starting = serveHttp(server, { port: 0 }); server.close()'],
  ['serveWebSocket', 'await server.close(); const starting = serveWebSocket(server, { port: 0 })'],
  ['serveWebSocket', 'const starting = serveWebSocket(server, { port: 0 }); server.close()'],
])('%s leaves no port open after `%s`', async (_name, steps) => {
  const { stdout } = await run(
    `${steps}; await starting.catch((error) => console.log(error.message));`,
  );
  expect(stdout).toContain('The server was closed before');
});

/** Runs a program that has a `server`, and fails unless it ends by itself. */
function run(steps: string) {
  const program = `
    import { ResourceServer } from '@mcp-resources/server';
    import { serveHttp } from '@mcp-resources/transport-http/node';
    import { serveWebSocket } from '@mcp-resources/transport-websocket';

    const server = new ResourceServer({ name: 'test', version: '1.0.0' });
    ${steps}
  `;
  const options = { cwd: import.meta.dirname, timeout: 25_000 };
  return promisify(execFile)(process.execPath, ['--input-type=module', '-e', program], options);
}
