import { EventEmitter, once } from 'node:events';
import { describe, expect, test } from 'vitest';
import { openSession, post, rawPost, rawSocket, send } from './client.fixture.ts';
import { HOSTS } from './hosts.fixture.ts';
import { initialize, legacy, listen, read, textOf } from './messages.fixture.ts';
import { authenticate, testServer } from './server.fixture.ts';

const whoAmI = read('who://me');
const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

describe.each(HOSTS)('access through $name', ({ serve }) => {
  async function setUp(options = {}, serverOptions = {}) {
    const fixture = testServer(serverOptions);
    return { ...fixture, ...(await serve(fixture.server, options)) };
  }

  test.each([
    [{ host: 'mcp.example' }, 'allowedHosts', ['mcp.example']],
    [{ origin: 'https://app.example' }, 'allowedOrigins', ['https://app.example']],
    [{ origin: 'http://127.0.0.1:1' }, 'allowedOrigins', ['http://127.0.0.1:*']],
  ])('refuses %o until it is in %s', async (headers, option, list) => {
    const refused = await post((await setUp()).url, whoAmI, headers);
    expect(refused.status).toBe(403);
    expect(refused.headers['access-control-allow-origin']).toBeUndefined();
    expect((await refused.json()).error.message).toContain(option);
    expect((await post((await setUp({ [option]: list })).url, whoAmI, headers)).status).toBe(200);
  });

  test('answers the preflight of an allowed origin without a token', async () => {
    const { url } = await setUp({ allowedOrigins: ['http://localhost:*'] }, { authenticate });
    const preflight = (origin: string) =>
      send(url, 'OPTIONS', {
        origin,
        'access-control-request-method': 'POST',
        'access-control-request-headers': 'authorization,mcp-param-region',
      });
    expect(await preflight('http://localhost:5173')).toMatchObject({
      status: 204,
      headers: {
        'access-control-allow-origin': 'http://localhost:5173',
        'access-control-allow-headers': 'authorization,mcp-param-region',
      },
    });
    expect((await preflight('https://app.example')).status).toBe(403);
  });

  test('lets a page read errors and streams too', async () => {
    const { url } = await setUp({ allowedOrigins: ['http://localhost:*'] }, { authenticate });
    const origin = 'http://localhost:5173';
    for (const headers of [{ origin }, { origin, ...bearer('alice') }]) {
      const response = await post(url, listen('live://1'), headers);
      expect(response.headers['access-control-allow-origin']).toBe(origin);
      expect(response.headers['access-control-expose-headers']).toContain('WWW-Authenticate');
    }
  });

  test('hands the caller to handlers', async () => {
    const { url } = await setUp({}, { authenticate });
    expect(textOf(await (await post(url, whoAmI, bearer('bob'))).json())).toBe('bob');
  });

  test.each(['POST', 'GET', 'DELETE'])('demands a token for %s', async (method) => {
    const { url } = await setUp({}, { authenticate });
    expect((await send(`${url}?access_token=alice`, method)).status).toBe(401);
    const wrong = await send(url, method, bearer('mallory'));
    expect(wrong.status).toBe(401);
    expect(wrong.headers['www-authenticate']).toContain('error="invalid_token"');
  });

  test('points a client without a token to the metadata', async () => {
    const protectedResource = { authorizationServers: ['https://id.example'], scopes: ['read'] };
    const { url } = await setUp({ protectedResource }, { authenticate });
    const metadataUrl = url.replace('/mcp', '/.well-known/oauth-protected-resource/mcp');
    expect((await post(url, whoAmI)).headers['www-authenticate']).toBe(
      `Bearer scope="read", resource_metadata="${metadataUrl}"`,
    );
    expect(await (await send(metadataUrl, 'GET')).json()).toEqual({
      resource: url,
      authorization_servers: ['https://id.example'],
      scopes_supported: ['read'],
      bearer_methods_supported: ['header'],
    });
  });

  test('masks and reports a failure of authenticate', async () => {
    const { url, errors } = await setUp({}, { authenticate });
    const response = await post(url, whoAmI, bearer('broken'));
    expect([response.status, (await response.json()).error.message]).toEqual([
      500,
      'Internal error',
    ]);
    expect(errors).toEqual([new Error('The directory is down')]);
  });

  test("hides one caller's session from another", async () => {
    const { url } = await setUp({}, { authenticate });
    const session = await openSession(url, bearer('alice'));
    const asBob = { ...session, ...bearer('bob') };
    expect((await post(url, legacy('ping'), asBob)).status).toBe(404);
    expect((await send(url, 'GET', asBob)).status).toBe(404);
    expect((await send(url, 'DELETE', asBob)).status).toBe(404);
    expect((await post(url, legacy('ping'), session)).status).toBe(200);
  });

  test('ends a stream, and a request in flight, when the token expires', async () => {
    const { url, counts } = await setUp({}, { authenticate });
    const pending = post(url, read('slow://read'), bearer('brief-500'));
    const stream = await post(url, listen('live://1'), bearer('brief-500'));
    expect(await stream.text()).toContain('acknowledged');
    expect(counts.watches).toBe(0);
    const { status, headers } = await pending;
    expect(status).toBe(401);
    expect(headers['www-authenticate']).toContain('invalid_token');
  });

  test.each([
    ['a modern request', whoAmI],
    ['initialize', initialize()],
    ["a session's request", legacy('resources/read', { uri: 'who://me' })],
  ])('refuses %s whose token expires while its body arrives', async (_name, message) => {
    const auth = { subject: 'alice', scopes: [], expiresAt: Date.now() + 600_000 };
    const events = new EventEmitter();
    const admit = () => {
      setImmediate(() => events.emit('admitted'));
      return auth;
    };
    const { url } = await setUp({}, { authenticate: admit });
    const request = rawPost(message, await openSession(url, bearer('alice')));
    const { socket, until } = await rawSocket(url);
    socket.write(request.slice(0, -1));
    await once(events, 'admitted');
    auth.expiresAt = Date.now();
    socket.write(request.slice(-1));
    expect(await until('\r\n\r\n')).toMatch(/^HTTP\/1.1 401.*invalid_token/s);
  });
});
