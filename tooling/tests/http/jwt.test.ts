import { createServer } from 'node:http';
import { createFetchHandler } from '@mcp-resources/transport-http';
import { claimsOf, jwtAuthenticator } from '@mcp-resources/transport-http/jwt';
import { createNodeHandler, serveHttp } from '@mcp-resources/transport-http/node';
import { serveWebSocket } from '@mcp-resources/transport-websocket';
import {
  ClientCredentialsProvider,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { post } from './client.fixture.ts';
import { listening } from './hosts.fixture.ts';
import { read, textOf } from './messages.fixture.ts';
import { officialClient } from './official-clients.fixture.ts';
import { testServer } from './server.fixture.ts';

const audience = 'shop';
const [first, second, stranger] = await Promise.all([1, 2, 3].map(() => generateKeyPair('ES256')));
const now = () => Math.floor(Date.now() / 1000);

/** An authorization server with two keys, which gives a token to whoever asks. */
async function setUp(options = {}, httpOptions = (_issuer: string) => ({})) {
  const state = { down: false, fetches: 0 };
  const keys = [
    { ...(await exportJWK(first.publicKey)), kid: 'first' },
    { ...(await exportJWK(second.publicKey)), kid: 'second' },
  ];
  const claims = (changes = {}) => ({
    iss: issuer,
    aud: options.audience ?? audience,
    sub: 'alice',
    exp: now() + 600,
    scope: 'read write',
    ...changes,
  });
  const sign = (changes = {}, key = first.privateKey, header = { kid: 'first' }) =>
    new SignJWT(claims(changes)).setProtectedHeader({ alg: 'ES256', ...header }).sign(key);

  const httpServer = createServer(async (request, response) => {
    if (request.url === '/jwks') state.fetches++;
    const document = {
      '/jwks': { keys },
      '/token': { access_token: await sign(), token_type: 'Bearer' },
      '/.well-known/oauth-authorization-server': {
        issuer,
        authorization_endpoint: `${issuer}/authorize`,
        token_endpoint: `${issuer}/token`,
        response_types_supported: ['code'],
      },
    }[request.url];
    response.writeHead(document && !state.down ? 200 : 503, { 'content-type': 'application/json' });
    response.end(JSON.stringify(document));
  });
  const issuer = await listening(httpServer, '');
  const authenticate = jwtAuthenticator({
    issuer,
    audience,
    jwksUrl: `${issuer}/jwks`,
    ...options,
  });
  const { server, errors } = testServer({ authenticate });
  const { url } = await serveHttp(server, { port: 0, ...httpOptions(issuer) });
  const call = (token: string) => post(url, read('who://me'), { authorization: `Bearer ${token}` });
  return { server, keys, state, issuer, claims, sign, authenticate, url, call, errors };
}

describe('jwtAuthenticator', () => {
  test('gives the subject, scopes, expiry and claims', async () => {
    const { sign, authenticate } = await setUp();
    const exp = now() + 60;
    expect(await authenticate(await sign({ exp, tenant: 't' }))).toMatchObject({
      subject: 'alice',
      scopes: ['read', 'write'],
      expiresAt: new Date(exp * 1000),
      claims: { tenant: 't' },
    });
  });

  test.each([
    [{ scope: undefined }, []],
    [{ scope: ' a  b ' }, ['a', 'b']],
    [{ scope: undefined, scp: 'a b' }, ['a', 'b']],
    [{ scope: undefined, scp: ['a', 7] }, ['a']],
  ])('reads the scopes of %o', async (changes, scopes) => {
    const { sign, authenticate } = await setUp();
    expect((await authenticate(await sign(changes))).scopes).toEqual(scopes);
  });

  test.each([
    { iss: 'https://other.example' },
    { aud: 'other' },
    { aud: undefined },
    { exp: 1 },
    { exp: undefined },
    { nbf: 4e9 },
    { sub: undefined },
  ])('refuses a token with %o', async (changes) => {
    const { sign, call, errors } = await setUp();
    expect([(await call(await sign(changes))).status, errors]).toEqual([401, []]);
  });

  test('refuses what the issuer did not sign', async () => {
    const { sign, claims, call, errors } = await setUp();
    const tokens = [
      await sign({}, stranger.privateKey),
      await sign({}, stranger.privateKey, { kid: 'unknown' }),
      await sign({}, stranger.privateKey, {}),
      await sign({}, new Uint8Array(32), { alg: 'HS256', kid: 'first' }),
      new UnsecuredJWT(claims()).encode(),
      'a.b.c',
      'opaque',
    ];
    for (const { status } of await Promise.all(tokens.map(call))) expect(status).toBe(401);
    expect(errors).toEqual([]);
  });

  test('takes a token under a new key at once, in one fetch for any number of tokens', async () => {
    const { keys, state, sign, call } = await setUp();
    await call(await sign());
    const key = await exportJWK(stranger.publicKey);
    keys.splice(1, 1, { ...key, kid: 'third' }, { ...key, kid: 'second' });
    const headers = [{ kid: 'third' }, { kid: 'second' }, {}, ...Array(20).fill({ kid: 'forged' })];
    const tokens = await Promise.all(
      headers.map((header) => sign({}, stranger.privateKey, header)),
    );
    const statuses = (await Promise.all(tokens.map(call))).map(({ status }) => status);
    expect(statuses).toEqual([200, 200, 200, ...Array(20).fill(401)]);
    expect(state.fetches).toBeLessThan(5);
  });

  test('gives a handler the claims, and none for another caller', async () => {
    const { server, url, sign } = await setUp();
    server.resource('who://org', { name: 'Org', read: (_, { auth }) => claimsOf(auth).org });
    const authorization = `Bearer ${await sign({ org: 'acme' })}`;
    expect(textOf(await (await post(url, read('who://org'), { authorization })).json())).toBe(
      'acme',
    );
    expect([claimsOf(undefined), claimsOf({ subject: 'a', scopes: [] })]).toEqual([{}, {}]);
  });

  test('tries each key for a token that names none', async () => {
    const { sign, call } = await setUp();
    expect((await call(await sign({}, second.privateKey, {}))).status).toBe(200);
  });

  test('allows for a clock that is off', async () => {
    const { sign, call } = await setUp({ clockToleranceMs: 120_000 });
    expect((await call(await sign({ exp: now() - 30 }))).status).toBe(200);
    expect((await call(await sign({ exp: now() - 130 }))).status).toBe(401);
  });

  test('answers 403 with the scopes that a token must have', async () => {
    const { sign, call } = await setUp({ requiredScopes: ['read', 'admin'] });
    const { status, headers } = await call(await sign());
    expect(status).toBe(403);
    expect(headers['www-authenticate']).toContain('error="insufficient_scope", scope="read admin"');
    expect((await call(await sign({ scope: 'admin read' }))).status).toBe(200);
  });

  test('does not blame the token while the keys are out of reach', async () => {
    const { state, sign, call, errors } = await setUp();
    state.down = true;
    expect([(await call(await sign())).status, errors.length]).toEqual([500, 1]);
    state.down = false;
    expect((await call(await sign())).status).toBe(200);
  });

  test('keeps the last keys for a day of outage, and asks for them with back-off', async () => {
    const { keys, state, sign, authenticate } = await setUp();
    const token = await sign({ exp: now() + 7 * 86_400 });
    await authenticate(token);
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => void vi.useRealTimers());
    const pass = (minutes) => vi.setSystemTime(Date.now() + minutes * 60_000);
    const forged = await sign({}, stranger.privateKey, { kid: 'unknown' });

    state.down = true;
    pass(11);
    expect(await authenticate(token)).toHaveProperty('subject');
    pass(1);
    await expect(authenticate(forged)).rejects.toThrow();
    const { fetches } = state;
    for (let calls = 0; calls < 20; calls++) {
      expect(await authenticate(token)).toHaveProperty('subject');
      await expect(authenticate(forged)).rejects.toThrow();
    }
    expect(state.fetches).toBe(fetches);

    pass(24 * 60);
    await expect(authenticate(token)).rejects.toThrow();
    state.down = false;
    pass(1);
    expect(await authenticate(token)).toHaveProperty('subject');
    keys.shift();
    pass(11);
    expect(await authenticate(token)).toBeUndefined();
  });

  test.each([
    ['https://api.example', 'https://api.example/', true],
    ['https://api.example/', 'https://api.example', true],
    ['https://api.example', 'https://api.example/other', false],
    ['https://api.example/mcp', 'https://api.example', false],
  ])('the audience %s takes a token for %s: %s', async (audience, aud, isTaken) => {
    const { sign, authenticate } = await setUp({ audience });
    expect(Boolean(await authenticate(await sign({ aud })))).toBe(isTaken);
  });

  test.each([
    ['a name', audience, () => ({})],
    [
      'on another origin',
      'https://api.example',
      (issuer) => ({ protectedResource: { authorizationServers: [issuer] } }),
    ],
  ])('leads the official client to a token whose audience is %s', async (_, audience, more) => {
    const { url, issuer, errors } = await setUp({ audience }, more);
    const authProvider = new ClientCredentialsProvider({
      clientId: 'id',
      clientSecret: 'secret',
      expectedIssuer: issuer,
    });
    const transport = new StreamableHTTPClientTransport(new URL(url), { authProvider });
    const client = await officialClient('modern', transport);
    expect((await client.readResource({ uri: 'who://me' })).contents[0].text).toBe('alice');
    expect(errors).toEqual([]);
  });

  test.each([
    ['https://api.example/mcp', [], 4],
    ['https://api.example/mcp', ['mcp.example'], 4],
    ['https://api.example/mcp', ['*.example'], 0],
    ['http://localhost:1/mcp', [], 2],
  ])(
    'the audience %s, with the hosts %j, is reported by %i transports',
    async (audience, allowedHosts, count) => {
      const { server, errors } = await setUp({ audience }, () => ({ allowedHosts }));
      createFetchHandler(server, { allowedHosts });
      createNodeHandler(server, { allowedHosts });
      await serveWebSocket(server, { port: 0, allowedHosts });
      expect(errors.map(String)).toEqual(
        Array(count).fill(expect.stringMatching(/audience.*set protectedResource/)),
      );
    },
  );

  test.each([
    { issuer: undefined },
    { audience: '' },
    { jwksUrl: 'http://id.example/jwks' },
    { jwksUrl: undefined },
    { clockToleranceMs: -1 },
    { scopes: ['admin'] },
  ])('will not start with %o', (options) => {
    const good = { issuer: 'https://id.example', audience, jwksUrl: 'https://id.example/jwks' };
    expect(() => jwtAuthenticator({ ...good, ...options })).toThrow(Object.keys(options)[0]);
  });
});
