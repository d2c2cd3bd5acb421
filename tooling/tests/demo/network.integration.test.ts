import { once } from 'node:events';
import { describe, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { CLIENTS, connect, MODERN, UPDATED, V1 } from './clients.fixture.ts';
import { spawnDemo, startDemo } from './demo.fixture.ts';

const nextMessage = (socket) => once(socket, 'message').then(([data]) => JSON.parse(data));

async function listenOverWebSocket(url, uri) {
  const socket = new WebSocket(url, 'mcp');
  onTestFinished(() => socket.terminate());
  await once(socket, 'open');
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': {},
  };
  const params = { notifications: { resourceSubscriptions: [uri] }, _meta };
  socket.send(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'subscriptions/listen', params }));
  await nextMessage(socket);
  return socket;
}

describe('on the network', () => {
  test.each(CLIENTS)('%s reads and subscribes over HTTP, with no token', async (kind) => {
    const demo = await connect(kind, { url: (await startDemo()).http });

    expect(await demo.json('user://guest')).toMatchObject({ name: 'guest' });
    await demo.subscribe('mcp://status/counter');
    expect((await demo.hear(UPDATED))[0]).toMatchObject({ uri: 'mcp://status/counter' });
  });

  test('a change over HTTP is heard over WebSocket, on the same loopback port', async () => {
    const { http, webSocket, page } = await startDemo();
    const socket = await listenOverWebSocket(webSocket, 'db://orders/5');
    const heard = nextMessage(socket);

    await (await connect(V1, { url: http })).call('set_order_status', { id: 5, status: 'new' });

    expect(await heard).toMatchObject({
      method: UPDATED,
      params: { uri: 'db://orders/5' },
    });
    expect([http.host, webSocket.host, page.host]).toEqual(Array(3).fill(`127.0.0.1:${http.port}`));
  });

  test('the page has a strict security policy, and no other file is served', async () => {
    const { page } = await startDemo();
    const response = await fetch(new URL('/?from=test', page));
    const policy = response.headers.get('content-security-policy');

    expect(await response.text()).toContain('<title>Resource explorer</title>');
    expect(policy).toMatch(/^default-src 'none'; script-src 'self';/);
    expect(policy).not.toMatch(/unsafe|\*/);
    expect((await fetch(new URL('/..%2Fmain.js', page))).status).toBe(404);
  });

  test("with --auth, a branch's till is kept until its own next sale", async () => {
    const { http: url } = await startDemo(['--auth']);
    const till = 'mcp://branch/till';
    const clerk = await connect(MODERN, { url, token: 'clerk-token' });
    const manager = await connect(MODERN, { url, token: 'manager-token' });
    const before = await clerk.json(till);
    expect(await manager.json(till)).toMatchObject({ branch: 'high-street', takings: 0 });
    expect(await clerk.json(till)).toEqual(before);

    await clerk.subscribe(till);
    await clerk.call('ring_up', { amount: 5 });
    await clerk.hear(UPDATED);
    expect(await clerk.json(till)).toMatchObject({ branch: 'harbour', takings: 5 });
    expect(await manager.json(till)).toMatchObject({ takings: 0 });
  });

  test('with --auth, each token sees what is its own', async () => {
    const { http: url, banner } = await startDemo(['--auth']);
    const privateUris = async (token) => {
      const demo = await connect(MODERN, { url, token });
      return (await demo.list()).map(({ uri }) => uri).filter((uri) => /^user:|staff/.test(uri));
    };

    expect(banner).toContain('clerk-token or manager-token');
    expect((await fetch(url, { method: 'POST' })).status).toBe(401);
    expect(await privateUris('clerk-token')).toEqual(['user://clerk']);
    expect((await privateUris('manager-token')).sort()).toEqual([
      'mcp://staff/payroll',
      'user://manager',
    ]);

    const clerk = await connect(V1, { url, token: 'clerk-token' });
    expect(await clerk.json('user://clerk')).toEqual({ name: 'clerk', scopes: [] });
    await expect(clerk.read('user://manager')).rejects.toThrow(/not found/i);
  });
});

describe.each(['SIGINT', 'SIGTERM'])('%s', (signal) => {
  test('ends subscriptions gracefully and stops the demo', async () => {
    const demo = await startDemo();
    const socket = await listenOverWebSocket(demo.webSocket, 'file:///welcome.md');
    const last = nextMessage(socket);

    demo.child.kill(signal);

    expect(await last).toMatchObject({ id: 1, result: { resultType: 'complete' } });
    expect(await demo.exited).toMatchObject({ code: 0, stderr: '' });
  });

  test('stops the demo on stdio while its input is open', async () => {
    const demo = spawnDemo(['--stdio']);
    demo.child.stdin.write('{"jsonrpc":"2.0","id":1,"method":"ping"}\n');
    await demo.printed('stdout', /"id":1/);

    demo.child.kill(signal);

    expect(await demo.exited).toMatchObject({ code: 0, stderr: '' });
  });
});

describe('flags', () => {
  test('a port in use is a clear error, and --port wins over PORT', async () => {
    const { port } = (await startDemo()).http;

    expect(await spawnDemo([], { PORT: port }).exited).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`Port ${port} on 127.0.0.1 is already in use`),
    });
    expect((await startDemo(['--', '--port', '0'], { PORT: port })).http.port).not.toBe(port);
  });

  test.each([
    ['--port http', /from 0 to 65535, not "http"/],
    ['--port 70000', /from 0 to 65535/],
    ['--stdio --auth', /do not go with --stdio/],
    ['--stdio --database no/such/folder.db', /Cannot open "no\/such\/folder.db"/],
    ['--sdtio', /Unknown option '--sdtio'/],
    ['--stdio --redis localhost', /redis:\/\//],
  ])('%s is refused in one line', async (flags, message) => {
    const { code, stdout, stderr } = await spawnDemo(flags.split(' ')).exited;

    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
    expect(stderr).toMatch(message);
    expect(stderr.trimEnd()).not.toContain('\n');
  });

  test('--help names the flags', async () => {
    expect(await spawnDemo(['--help']).exited).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/--port.*--auth.*--stdio.*--redis.*--database/s),
    });
  });
});
