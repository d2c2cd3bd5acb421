import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { InsufficientScopeError, RateLimitError } from '@mcp-resources/server';
import { jwtAuthenticator } from '@mcp-resources/transport-http/jwt';
import {
  auth,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { describe, expect, test } from 'vitest';
import { openSession, post } from './client.fixture.ts';
import { HOSTS, listening } from './hosts.fixture.ts';
import { legacy, modern, read } from './messages.fixture.ts';
import { ERAS, officialClient } from './official-clients.fixture.ts';
import { testServer } from './server.fixture.ts';

const { publicKey, privateKey } = await generateKeyPair('ES256');
const REDIRECT = 'http://127.0.0.1/signed-in';

/** An authorization server whose user agrees to whatever is asked. Its codes are the scopes themselves. */
async function startIssuer() {
  const asked: string[] = [];
  const sign = (scope: string) =>
    new SignJWT({ iss: issuer, aud: 'shop', sub: 'alice', scope })
      .setProtectedHeader({ alg: 'ES256' })
      .setExpirationTime('10m')
      .sign(privateKey);
  const documents = {
    '/.well-known/oauth-authorization-server': () => ({
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
    }),
    '/jwks': async () => ({ keys: [await exportJWK(publicKey)] }),
    async '/token'(request) {
      const scope = new URLSearchParams(await text(request)).get('code');
      return { access_token: await sign(scope), token_type: 'Bearer', scope };
    },
  };
  const httpServer = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, issuer);
    if (pathname === '/authorize') {
      const code = searchParams.get('scope');
      asked.push(code);
      response.writeHead(302, { location: `${REDIRECT}?${new URLSearchParams({ code })}` }).end();
    } else {
      response.setHeader('content-type', 'application/json');
      response.end(JSON.stringify(await documents[pathname](request)));
    }
  });
  const issuer = await listening(httpServer, '');
  return { issuer, asked, sign };
}

/** The client's side of signing in. It follows no redirect, and keeps the code from it. */
function browser(issuer: string) {
  const kept = {};
  const slot = (name: string) => ({
    [name]: () => kept[name],
    [`save${name[0].toUpperCase()}${name.slice(1)}`]: (value) => {
      kept[name] = value;
    },
  });
  return {
    ...slot('tokens'),
    ...slot('codeVerifier'),
    ...slot('discoveryState'),
    redirectUrl: REDIRECT,
    clientMetadata: { redirect_uris: [REDIRECT] },
    clientInformation: () => ({ client_id: 'id', issuer }),
    async redirectToAuthorization(url: URL) {
      const { headers } = await fetch(url, { redirect: 'manual' });
      this.code = new URL(headers.get('location')).searchParams.get('code');
    },
  };
}

describe.each(HOSTS)('$name', ({ serve }) => {
  async function setUp() {
    const { issuer, asked, sign } = await startIssuer();
    const options = {
      issuer,
      audience: 'shop',
      jwksUrl: `${issuer}/jwks`,
      requiredScopes: ['read'],
    };
    const { server, errors } = testServer({ authenticate: jwtAuthenticator(options) });
    const guarded = (_, { auth }) => {
      if (!auth.scopes.includes('pay')) throw new InsufficientScopeError(['pay', 'audit']);
      return auth.scopes.toSorted().join(' ');
    };
    const limited = () => {
      throw new RateLimitError({ retryAfterMs: 2001 });
    };
    server
      .resource('shop://wages', { name: 'Wages', read: guarded })
      .resource('shop://limited', { name: 'Limited', read: limited })
      .tool('pay', { call: guarded })
      .prompt('pay', { get: guarded });
    const { url } = await serve(server);
    const bearer = { authorization: `Bearer ${await sign('read')}` };
    return { url, issuer, asked, errors, bearer };
  }

  test.each([
    ['resources/read', { uri: 'shop://wages' }],
    ['tools/call', { name: 'pay' }],
    ['prompts/get', { name: 'pay' }],
  ])(
    'a handler of %s that wants more scope gives the specification’s 403',
    async (method, params) => {
      const { url, bearer, errors } = await setUp();
      const metadata = `${new URL(url).origin}/.well-known/oauth-protected-resource/mcp`;
      for (const response of [
        await post(url, modern(method, params), bearer),
        await post(url, legacy(method, params), await openSession(url, bearer)),
      ]) {
        expect([response.status, response.headers['www-authenticate']]).toEqual([
          403,
          `Bearer error="insufficient_scope", scope="pay audit", resource_metadata="${metadata}"`,
        ]);
        expect(await response.json()).toMatchObject({ id: 1, error: {} });
      }
      expect(errors).toEqual([]);
    },
  );

  test.each(ERAS)('the official %s client signs in again with the wider scope', async (era) => {
    const { url, issuer, asked, errors } = await setUp();
    const authProvider = browser(issuer);
    await auth(authProvider, { serverUrl: url });
    const transport = new StreamableHTTPClientTransport(new URL(url), { authProvider });
    await transport.finishAuth(authProvider.code);
    const client = await officialClient(era, transport);
    const readWages = () => client.readResource({ uri: 'shop://wages' });

    await expect(readWages()).rejects.toThrow(UnauthorizedError);
    expect(asked).toEqual(['read', 'read pay audit']);
    await transport.finishAuth(authProvider.code);
    expect((await readWages()).contents[0].text).toBe('audit pay read');
    expect(errors).toEqual([]);
  });

  test('a rate limit gives 429, and its time rounded up', async () => {
    const { url, bearer } = await setUp();
    const { status, headers } = await post(url, read('shop://limited'), bearer);
    expect([status, headers['retry-after']]).toEqual([429, '3']);
  });
});
