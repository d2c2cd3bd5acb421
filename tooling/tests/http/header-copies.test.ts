import { describe, expect, test } from 'vitest';
import { openSession, post } from './client.fixture.ts';
import { HOSTS } from './hosts.fixture.ts';
import { headersFor, initialize, LEGACY, legacy, MODERN, read } from './messages.fixture.ts';
import { authenticate, testServer } from './server.fixture.ts';

const twice = (headers) =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, [value, value]]));

describe.each(HOSTS)('$name', ({ serve }) => {
  const caller = { authorization: 'Bearer alice', origin: 'http://localhost:8080' };
  const options = { allowedOrigins: [caller.origin] };
  const start = async () => (await serve(testServer({ authenticate }).server, options)).url;

  test.each(['echo://a', 'echo://a,b', 'echo://a, echo://a'])(
    'takes copies of a header that agree as one, in a read of %s',
    async (uri) => {
      const url = await start();
      const headers = { ...caller, ...headersFor(read(uri)) };
      expect((await post(url, read(uri), headers)).status).toBe(200);
      const response = await post(url, read(uri), twice(headers));
      expect(response.status).toBe(200);
      expect(response.headers['access-control-allow-origin']).toBe(caller.origin);
    },
  );

  test('and in a legacy session', async () => {
    const url = await start();
    const headers = { ...caller, 'mcp-protocol-version': LEGACY };
    expect((await post(url, initialize(), twice(headers))).status).toBe(200);
    const session = await openSession(url, headers);
    expect((await post(url, legacy('ping'), twice(session))).status).toBe(200);
  });

  test.each([
    [400, 'echo://a', { 'mcp-protocol-version': [MODERN, LEGACY] }],
    [400, 'echo://a', { 'mcp-method': ['resources/read', 'tools/call'] }],
    [400, 'echo://a', { 'mcp-name': ['echo://a', 'echo://b'] }],
    [400, 'echo://a, echo://a', { 'mcp-name': 'echo://a' }],
    [403, 'echo://a', { origin: [caller.origin, 'https://app.example'] }],
  ])('answers %i to a read of %s with %j', async (status, uri, headers) => {
    expect((await post(await start(), read(uri), { ...caller, ...headers })).status).toBe(status);
  });
});
