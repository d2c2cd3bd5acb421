import { once } from 'node:events';
import { createServer } from 'node:http';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { serveWebSocket } from '@mcp-resources/transport-websocket';
import { describe, expect, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { followChallenge, post, rawPost, rawSocket } from '../http/client.fixture.ts';
import { listening, UNLISTED_ADDRESS } from '../http/hosts.fixture.ts';
import { read, textOf } from '../http/messages.fixture.ts';
import { authenticate, testServer } from '../http/server.fixture.ts';
import { connect, rawUpgrade, refusal } from './client.fixture.ts';

const H2C = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': '' };

describe('on a shared server', () => {
  async function share(httpOptions = {}, options = {}, serverOptions = {}) {
    const fixture = testServer(serverOptions);
    const http = await serveHttp(fixture.server, { port: 0, ...httpOptions });
    const ws = await serveWebSocket(fixture.server, { httpServer: http.httpServer, ...options });
    return { ...fixture, http, ws };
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

  test("takes HTTP's hosts and origins, unless it has its own", async () => {
    const options = { allowedHosts: ['mcp.example'], allowedOrigins: [] };
    const named = { headers: { host: 'mcp.example' } };
    const page = { origin: 'http://localhost:5173' };
    const { ws } = await share(options);
    await connect(ws.url, ['mcp'], named);
    expect((await refusal(ws.url, ['mcp'], page)).status).toBe(403);

    const own = await share(options, { allowedHosts: [], allowedOrigins: [page.origin] });
    await connect(own.ws.url, ['mcp'], page);
    expect((await refusal(own.ws.url, ['mcp'], named)).status).toBe(403);
  });

  test('admits the address that the server is bound to', async () => {
    const { ws } = await share({ host: UNLISTED_ADDRESS });
    expect(textOf(await (await connect(ws.url)).ask(read('echo://a')))).toBe('a');
  });

  test.each(['/mcp', '/ws'])("points from %s to metadata with HTTP's issuers", async (path) => {
    const protectedResource = { authorizationServers: ['https://id.example'], scopes: ['read'] };
    const { ws } = await share({ protectedResource }, { path }, { authenticate });
    const refused = await refusal(ws.url);
    expect(refused.headers['www-authenticate']).toContain('scope="read"');
    expect(await followChallenge(refused)).toMatchObject({
      resource: ws.url.replace('ws', 'http'),
      authorization_servers: ['https://id.example'],
    });
  });

  test('lets HTTP serve requests that merely offer an upgrade, whatever their headers', async () => {
    const { socket, until } = await rawSocket((await share()).http.url);
    for (const name of ['first', 'constructor', '__proto__']) {
      socket.write(rawPost(read(`echo://${name}`), { ...H2C, [name]: '1' }));
      expect(await until(`"${name}"`)).toContain(`"text":"${name}"`);
    }
  });

  describe.each([
    ['h2c', rawPost(read('echo://a'), H2C)],
    ['a WebSocket', rawUpgrade()],
  ])('an upgrade to %s', (_name, request) => {
    test.each([
      [null, 2100],
      [null, 1000],
      [20, 40],
    ])('gets 431 where maxHeadersCount is %s, with %i more headers', async (most, count) => {
      const { http } = await share();
      http.httpServer.maxHeadersCount = most;
      const { socket, received } = await rawSocket(http.url);
      socket.write(request.replace('\r\n\r\n', `${'\r\na: 1'.repeat(count)}$&`));
      expect((await received).match(/HTTP\/1.1 \d+/g)).toEqual(['HTTP/1.1 431']);
    });

    test('closes a connection that still owes a response', async () => {
      const { http, next } = await share();
      const { socket, received } = await rawSocket(http.url);
      const [reading, aborted] = [next('reading'), next('aborted')];
      socket.write(rawPost(read('slow://read')));
      await reading;
      socket.write(request);
      expect(await received).toBe('');
      await aborted;
    });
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
