import { once } from 'node:events';
import { createServer } from 'node:http';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { serveWebSocket } from '@mcp-resources/transport-websocket';
import { describe, expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { post, send } from '../http/client.fixture.ts';
import { listening } from '../http/hosts.fixture.ts';
import { read, textOf } from '../http/messages.fixture.ts';
import { authenticate, testServer } from '../http/server.fixture.ts';
import { connect, refusal, setUp } from './client.fixture.ts';

describe('an upgrade', () => {
  test.each([
    [['mcp'], 'mcp'],
    [['other', 'mcp'], 'mcp'],
    [[], ''],
  ])('that offers %j gets "%s"', async (offered, chosen) => {
    const { socket, ask } = await connect(`${(await setUp()).url}/?a=1`, offered);
    expect([socket.protocol, textOf(await ask(read('echo://a')))]).toEqual([chosen, 'a']);
  });

  test('that offers only other subprotocols is told of ours', async () => {
    const { status, body } = await refusal((await setUp()).url, ['other']);
    expect([status, JSON.parse(body).error.message]).toEqual([400, 'Offer the subprotocol "mcp"']);
  });

  test.each([
    [{ host: 'mcp.example' }, 'allowedHosts', ['mcp.example']],
    [{ origin: 'https://app.example' }, 'allowedOrigins', ['https://app.example']],
  ])('with %o is refused until that is in %s', async (headers, option, list) => {
    const refused = await refusal((await setUp()).url, ['mcp'], { headers });
    expect(refused).toMatchObject({ status: 403, body: expect.stringContaining(option) });
    const { ask } = await connect((await setUp({ [option]: list })).url, ['mcp'], { headers });
    expect(textOf(await ask(read('echo://a')))).toBe('a');
  });

  test('needs a token, and is pointed to the metadata', async () => {
    const protectedResource = { authorizationServers: ['https://id.example'] };
    const { url } = await setUp({ protectedResource }, { authenticate });
    expect((await refusal(url, ['mcp', 'bearer.mallory'])).status).toBe(401);
    expect((await refusal(url, ['mcp', 'bearer.broken'])).status).toBe(500);
    const { status, headers } = await refusal(url);
    expect(status).toBe(401);
    const [, metadataUrl] = /resource_metadata="(.*)"/.exec(headers['www-authenticate']);
    const metadata = await (await send(metadataUrl, 'GET')).json();
    expect(metadata.authorization_servers).toEqual(['https://id.example']);
  });

  test.each([
    [['mcp'], { authorization: 'Bearer alice' }],
    [['bearer.alice', 'mcp'], {}],
  ])('takes the token from %j %j', async (protocols, headers) => {
    const { url } = await setUp({}, { authenticate });
    const { socket, ask } = await connect(url, protocols, { headers });
    expect([socket.protocol, textOf(await ask(read('who://me')))]).toEqual(['mcp', 'alice']);
  });

  test('lasts only as long as its token', async () => {
    const { url } = await setUp({}, { authenticate });
    expect(await (await connect(url, ['mcp', 'bearer.brief-300'])).closed).toBe(1008);
  });
});

describe('on its own port', () => {
  test('listens on loopback, and answers anything else with 426', async () => {
    const { url } = await setUp();
    expect(url).toMatch(/^ws:\/\/127\.0\.0\.1:\d+\/mcp$/);
    expect((await send(url.replace('ws', 'http'), 'GET')).status).toBe(426);
    expect((await refusal(`${url}/other`)).status).toBe(426);
  });

  test('says that a port is in use', async () => {
    const port = Number(new URL((await setUp()).url).port);
    await expect(setUp({ port })).rejects.toThrow(`Port ${port} on 127.0.0.1 is already in use`);
  });

  test.each([
    { port: undefined },
    { httpServer: createServer() },
    { path: 'a' },
    { heartbeatMs: 0 },
  ])('names the option that it cannot use (%#)', async (options) => {
    await expect(setUp(options)).rejects.toThrow(Object.keys(options)[0]);
  });
});

describe('on a shared server', () => {
  async function share() {
    const { server } = testServer();
    const http = await serveHttp(server, { port: 0 });
    return { server, http, ws: await serveWebSocket(server, { httpServer: http.httpServer }) };
  }

  test('has the same port and path as HTTP', async () => {
    const { http, ws } = await share();
    expect(ws.url).toBe(http.url.replace('http', 'ws'));
    expect(textOf(await (await connect(ws.url)).ask(read('echo://a')))).toBe('a');
    expect((await post(http.url, read('echo://a'))).status).toBe(200);
  });

  test('may be attached before the server listens', async () => {
    const httpServer = createServer();
    const ws = await serveWebSocket(testServer().server, { httpServer });
    expect(() => ws.url).toThrow('until httpServer is listening');
    await listening(httpServer);
    expect(textOf(await (await connect(ws.url)).ask(read('echo://a')))).toBe('a');
  });

  test('leaves other paths and subprotocols to their listener', async () => {
    const { http, ws } = await share();
    const chat = new WebSocketServer({ noServer: true });
    http.httpServer.on('upgrade', (request, socket, head) => {
      if (request.url === '/mcp' && request.headers['sec-websocket-protocol'] !== 'chat') return;
      setImmediate(() => chat.handleUpgrade(request, socket, head, (peer) => peer.send('"chat"')));
    });
    expect(await (await connect(ws.url.replace('/mcp', '/chat'), [])).receive()).toBe('chat');
    expect(await (await connect(ws.url, ['chat'])).receive()).toBe('chat');
    expect(textOf(await (await connect(ws.url)).ask(read('echo://a')))).toBe('a');
  });

  test('lets HTTP serve a request that merely offers an upgrade', async () => {
    const { http } = await share();
    const h2c = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': '' };
    const response = await post(http.url, read('echo://a'), h2c);
    expect(textOf(await response.json())).toBe('a');
  });

  test('has room for a second endpoint, but not on the same path', async () => {
    const { server, http, ws } = await share();
    const { httpServer } = http;
    const second = await serveWebSocket(server, { httpServer, path: '/second' });
    for (const { url } of [ws, second]) {
      expect(textOf(await (await connect(url)).ask(read('echo://a')))).toBe('a');
    }
    expect((await refusal(`${ws.url}x`)).status).toBe(404);
    await expect(serveWebSocket(server, { httpServer })).rejects.toThrow('already has');
  });

  test('closes alone, and leaves the server as it was', async () => {
    const { http, ws } = await share();
    const { closed } = await connect(ws.url);
    await ws.close();
    expect([await closed, http.httpServer.listenerCount('upgrade')]).toEqual([1001, 0]);
    expect((await post(http.url, read('echo://a'))).status).toBe(200);
  });

  test("someone else's upgrade holds HTTP open only until its deadline", async () => {
    const http = await serveHttp(testServer().server, { port: 0, closeTimeoutMs: 20 });
    const chat = new WebSocketServer({ server: http.httpServer });
    const [{ closed }] = await Promise.all([connect(http.url, []), once(chat, 'connection')]);
    await http.close();
    expect(await closed).toBe(1006);
  });
});
