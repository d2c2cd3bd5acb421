import { describe, expect, test } from 'vitest';
import { post, rawPost, rawSocket, send } from './client.fixture.ts';
import { HOSTS } from './hosts.fixture.ts';
import { headersFor, listen, read, textOf } from './messages.fixture.ts';
import { testServer } from './server.fixture.ts';

const message = read('echo://hi');
const json = JSON.stringify(message);

describe.each(HOSTS)('bodies through $name', ({ serve }) => {
  async function setUp(options = {}) {
    const fixture = testServer({ limits: { messageSize: 1000 } });
    return { ...fixture, ...(await serve(fixture.server, options)) };
  }

  test.each([
    { accept: '*/*' },
    { accept: 'application/json' },
    { accept: undefined },
    { 'content-type': 'application/json; charset=utf-8' },
    { 'content-type': 'Application/JSON;Charset="UTF-8"' },
    { 'transfer-encoding': 'chunked' },
  ])('are served with %o', async (headers) => {
    const { url } = await setUp();
    expect(textOf(await (await post(url, message, headers)).json())).toBe('hi');
  });

  test('stay JSON for a client that takes nothing else, unless it listens', async () => {
    const { url } = await setUp();
    const accept = 'application/json';
    const response = await post(url, read('progress://read', { progressToken: 1 }), { accept });
    expect(textOf(await response.json())).toBe('done');
    const stream = await post(url, listen('live://1'), { accept });
    expect((await stream.message()).method).toBe('notifications/subscriptions/acknowledged');
  });

  test.each(['text/plain', 'application/jsonp', 'text/plain; application/json', undefined])(
    'get 415 as %s',
    async (type) => {
      const { url } = await setUp();
      const response = await post(url, message, { 'content-type': type });
      expect(response.status).toBe(415);
      expect((await response.json()).error.message).toContain('application/json');
    },
  );

  test('may be saved with a byte-order mark and CRLF', async () => {
    const { url } = await setUp();
    const saved = `\uFEFF${JSON.stringify(message, null, 1).replaceAll('\n', '\r\n')}\r\n`;
    const response = await send(url, 'POST', headersFor(message), saved);
    expect(textOf(await response.json())).toBe('hi');
  });

  test.each([
    ['empty', ''],
    ['cut short', json.slice(0, -1)],
    ['not UTF-8', Buffer.from(json.replace('hi', 'é'), 'latin1')],
  ])('get a parse error when %s', async (_name, body) => {
    const { url } = await setUp();
    const response = await send(url, 'POST', headersFor(message), body);
    expect([response.status, (await response.json()).error.code]).toEqual([400, -32700]);
  });

  test.each(['null', '7', '"text"', '[]', '{}'])('get 400 for %s', async (body) => {
    const { url } = await setUp();
    const response = await send(url, 'POST', headersFor(message), body);
    expect([response.status, (await response.json()).error.code]).toEqual([400, -32600]);
  });

  test.each([{}, { 'transfer-encoding': 'chunked' }])(
    'are held to the limit exactly, with %o',
    async (framing) => {
      const { url } = await setUp();
      const headers = { ...headersFor(message), ...framing };
      expect((await send(url, 'POST', headers, json.padEnd(1000))).status).toBe(200);
      const response = await send(url, 'POST', headers, json.padEnd(1001));
      expect(response.status).toBe(413);
      expect((await response.json()).error.message).toContain('limits.messageSize');
    },
  );

  test('may come a byte to a chunk', async () => {
    const { socket, until } = await rawSocket((await setUp()).url);
    const chunks = `${[...json].map((byte) => `1\r\n${byte}\r\n`).join('')}0\r\n\r\n`;
    const request = rawPost(message, {}, chunks);
    socket.write(request.replace(/content-length: \d+/, 'transfer-encoding: chunked'));
    expect(await until('jsonrpc')).toContain('"text":"hi"');
  });

  test('get 413 before any of them is sent', async () => {
    const { socket, until } = await rawSocket((await setUp()).url);
    socket.write(rawPost(message, { 'content-length': 1e9 }, ''));
    expect(await until('messageSize')).toMatch(/^HTTP\/1.1 413/);
  });

  test('get 408 when they trickle', async () => {
    const { socket, until } = await rawSocket((await setUp({ bodyTimeoutMs: 50 })).url);
    socket.write(rawPost(message, { 'content-length': 1000 }, '{'));
    const drip = setInterval(() => socket.write(' '), 10);
    const answer = await until('bodyTimeoutMs').finally(() => clearInterval(drip));
    expect(answer).toMatch(/^HTTP\/1.1 408/);
  });
});
