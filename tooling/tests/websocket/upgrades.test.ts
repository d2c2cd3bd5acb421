import { createServer } from 'node:http';
import { describe, expect, test } from 'vitest';
import { followChallenge, rawSocket, send } from '../http/client.fixture.ts';
import { UNLISTED_ADDRESS } from '../http/hosts.fixture.ts';
import { read, textOf } from '../http/messages.fixture.ts';
import { authenticate } from '../http/server.fixture.ts';
import { connect, rawUpgrade, refusal, setUp } from './client.fixture.ts';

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
    [{ origin: 'http://127.0.0.1:1' }, 'allowedOrigins', ['http://127.0.0.1:*']],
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
    for (const target of [url, `${url}/`]) {
      const metadata = await followChallenge(await refusal(target));
      expect(metadata.authorization_servers).toEqual(['https://id.example']);
    }
  });

  test.each([
    [['mcp'], { authorization: 'Bearer alice' }],
    [['bearer.alice', 'mcp'], {}],
  ])('takes the token from %j %j', async (protocols, headers) => {
    const { url } = await setUp({}, { authenticate });
    const { socket, ask } = await connect(url, protocols, { headers });
    expect([socket.protocol, textOf(await ask(read('who://me')))]).toEqual(['mcp', 'alice']);
  });

  test('may have a whole URL as its target', async () => {
    const { socket, until } = await rawSocket((await setUp()).url);
    socket.write(rawUpgrade('http://localhost/mcp'));
    expect(await until('\r\n\r\n')).toMatch(/^HTTP\/1.1 101/);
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

  test('admits the address that it is bound to', async () => {
    const { ask } = await connect((await setUp({ host: UNLISTED_ADDRESS })).url);
    expect(textOf(await ask(read('echo://a')))).toBe('a');
  });

  test('says that a port is in use', async () => {
    const port = Number(new URL((await setUp()).url).port);
    await expect(setUp({ port })).rejects.toThrow(`Port ${port} on 127.0.0.1 is already in use`);
  });

  test.each([
    { port: undefined },
    { httpServer: createServer() },
    { path: 'a' },
    { host: '' },
    { heartbeatMs: 0 },
    { allowOrigins: [] },
  ])('names the option that it cannot use (%#)', async (options) => {
    await expect(setUp(options)).rejects.toThrow(Object.keys(options)[0]);
  });
});
