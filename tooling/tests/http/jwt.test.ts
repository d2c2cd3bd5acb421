import { createServer } from 'node:http';
import { jwtAuthenticator } from '@mcp-resources/transport-http/jwt';
import { serveHttp } from '@mcp-resources/transport-http/node';
import {
  ClientCredentialsProvider,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { describe, expect, test } from 'vitest';
import { post } from './client.fixture.ts';
import { listening } from './hosts.fixture.ts';
import { read } from './messages.fixture.ts';
import { officialClient } from './official-clients.fixture.ts';
import { testServer } from './server.fixture.ts';

const audience = 'shop';
const [first, second, stranger] = await Promise.all([1, 2, 3].map(() => generateKeyPair('ES256')));
const now = () => Math.floor(Date.now() / 1000);

/** An authorization server with two keys, which gives a token to whoever asks. */
async function setUp(options = {}) {
  const state = { down: false };
  const keys = [
    { ...(await exportJWK(first.publicKey)), kid: 'first' },
    { ...(await exportJWK(second.publicKey)), kid: 'second' },
  ];
  const claims = (changes = {}) => ({
    iss: issuer,
    aud: audience,
    sub: 'alice',
    exp: now() + 600,
    scope: 'read write',
    ...changes,
  });
  const sign = (changes = {}, key = first.privateKey, header = { kid: 'first' }) =>
    new SignJWT(claims(changes)).setProtectedHeader({ alg: 'ES256', ...header }).sign(key);

  const httpServer = createServer(async (request, response) => {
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
  const { url } = await serveHttp(server, { port: 0 });
  const call = (token: string) => post(url, read('who://me'), { authorization: `Bearer ${token}` });
  return { state, issuer, claims, sign, authenticate, url, call, errors };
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
    for (const token of tokens) expect((await call(token)).status).toBe(401);
    expect(errors).toEqual([]);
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

  test('leads the official client from its first 401 to a token', async () => {
    const { url, issuer } = await setUp();
    const authProvider = new ClientCredentialsProvider({
      clientId: 'id',
      clientSecret: 'secret',
      expectedIssuer: issuer,
    });
    const transport = new StreamableHTTPClientTransport(new URL(url), { authProvider });
    const client = await officialClient('modern', transport);
    expect((await client.readResource({ uri: 'who://me' })).contents[0].text).toBe('alice');
  });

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
