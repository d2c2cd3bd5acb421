import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { blob, ResourceError } from '../../index.ts';
import { ada, modern } from '../../server.fixture.ts';
import { forModel, numbered, redacting, shelf } from './model.fixture.ts';

const redact = (text) => text.replaceAll(/\w+@\w+/g, '[email]');
const uri = 'x:///a';

function tickets(books, extra = { redact }) {
  const model = forModel();
  model.server.resource('x:///{+id}', { ...shelf(books), ...extra });
  const read = async (uri, auth?) =>
    (await modern(model.server, auth)('resources/read', { uri })).contents[0].text;
  return { ...model, read };
}

describe('redact', () => {
  test('covers reads, parts, hits and embeds', async () => {
    const { server, read, first, hits } = tickets({ a: 'one\nto ana@x' });
    server.tool('embed', { call: (_, { embed }) => embed(uri) });
    expect([
      await read(uri),
      await first('read_resource', { uri, startLine: 2 }),
      await hits({ query: 'to ' }),
      await first('embed', {}),
    ]).toEqual(['one\nto [email]', 'to [email]', ['x:///a:2: to [email]'], 'one\nto [email]']);
  });

  test.each([
    ['Latin-1', Buffer.from('caf\xe9 ana@x', 'latin1'), 'caf\uFFFD [email]'],
    ['UTF-16', Buffer.from('\uFEFFcafé ana@x', 'utf16le'), 'café [email]'],
  ])('covers text in %s', async (_, bytes, text) => {
    const { read, first, hits } = tickets({ a: bytes });
    expect([await read(uri), await first('read_resource', { uri })]).toEqual([text, text]);
    expect(await hits({ query: 'caf' })).toEqual([`x:///a:1: ${text}`]);
  });

  test.each([
    ['UTF-16 with no mark', { read: () => Buffer.from('ana@x', 'utf16le') }],
    ['an image', { read: () => blob(Buffer.from('GIF89a ana@x'), 'image/gif') }],
    ['a PDF in ASCII', { mimeType: 'application/pdf', read: () => '%PDF <616e614078>' }],
  ])('refuses %s', async (_, source) => {
    const { read, first } = tickets({}, { ...source, redact });
    await expect(read(uri)).rejects.toMatchObject({
      message: expect.stringMatching(/cannot be redacted/),
    });
    expect(await first('read_resource', { uri })).toContain('cannot be redacted');
  });

  test.each([{}, { list: undefined }])('keeps the query from a source with %j', async (extra) => {
    const asked = [];
    const search = ({ text }) => asked.push(text) && [{ uri, line: 1, text: 'to ana@x' }];
    const { hits } = tickets({ a: 'to ana@x' }, { ...extra, search, searchPatterns: true, redact });
    expect(await hits({ query: 'to|ana', regex: true })).toEqual(['x:///a:1: to [email]']);
    expect(await hits({ query: 'ana' })).toEqual(await hits({ query: 'bob' }));
    expect(asked.join('')).toBe('');
  });

  test('gets a text whole, so that no line of a key gets past it', async () => {
    const text = `a\nBEGIN\n${numbered(40_000)}END\nb\nc\n`;
    const { first } = tickets({ a: text }, { redact: (all) => all.replace(/BEGIN.*END/s, '-') });
    expect(await first('read_resource', { uri, startLine: 3 })).toBe('b\nc\n');
  });

  test('gets a huge text in runs of lines', async () => {
    const filler = `${'.'.repeat(999)}\n`.repeat(9000);
    const { first, hits } = tickets({ a: `${filler}to ana@x\n${filler}to bob@x` });
    expect(await first('read_resource', { uri, startLine: -1 })).toBe('to [email]');
    expect(await hits({ query: 'to ' })).toEqual([
      'x:///a:9001: to [email]',
      'x:///a:18002: to [email]',
    ]);
  });

  test('runs after memo, for each caller', async () => {
    const { read } = tickets(
      { a: 'ana@x' },
      {
        memo: { ttlMs: 60_000, per: 'everyone' },
        redact: async (text, { auth }) => (auth ? text : redact(text)),
      },
    );
    expect([await read(uri, ada), await read(uri)]).toEqual(['ana@x', '[email]']);
  });

  test('that fails, or gives no text, shows nothing', async () => {
    for (const redact of [() => Promise.reject(new Error('down')), () => {}]) {
      await expect(tickets({ a: 'ana@x' }, { redact }).read(uri)).rejects.toMatchObject({
        code: -32603,
      });
    }
  });

  test('throws beside a public cache', () => {
    const cache = { ttlMs: 1, scope: 'public' };
    expect(() => tickets({}, { redact, cache })).toThrow("cannot be 'public'");
  });

  test('on a mount covers its tools, prompts and delegates, and those of the mounts inside', async () => {
    const { server, first, call } = forModel();
    const inner = (scope) => {
      expect(scope.isRedacted).toBe(true);
      scope
        .resource(uri, { name: 'A', tool: 'get_a', read: () => 'ana@x' })
        .tool('who', {
          output: z.object({ to: z.array(z.string()) }),
          call: () => ({ to: ['ana@x'] }),
        })
        .tool('fails', { call: () => Promise.reject(new ResourceError('No ana@x')) })
        .tool('shot', { call: () => blob('AQID', 'image/png') })
        .prompt('mail', { get: () => 'Write to ana@x' })
        .delegate({
          find: () => undefined,
          handle: ({ method, params }) =>
            method === 'resources/read'
              ? { contents: [{ uri: params.uri, text: 'bob@x' }] }
              : undefined,
        });
    };
    server.mount((scope) => scope.mount(inner), { redact });
    expect(await call('who', {})).toMatchObject({
      content: [{ text: '{"to":["[email]"]}' }],
      structuredContent: { to: ['[email]'] },
    });
    expect([
      await first('get_a', {}),
      await first('fails', {}),
      await first('read_resource', { uri: 'theirs://b' }),
      (await modern(server)('prompts/get', { name: 'mail' })).messages[0].content.text,
    ]).toEqual(['[email]', 'No [email]', '[email]', 'Write to [email]']);
    await expect(call('shot', {})).rejects.toMatchObject({
      message: expect.stringMatching(/cannot be redacted/),
    });
  });
});

describe.each(['server', 'module'])('the middleware of a %s', (where) => {
  function behind(middleware, books = { a: 'a\nkey sk-abc', b: 'key' }) {
    const model = forModel();
    const module = (scope) => scope.use(middleware).resource('x:///{+id}', shelf(books));
    if (where === 'server') module(model.server);
    else model.server.mount(module);
    return model;
  }
  const inPlace = async ({ method }, next) => {
    const result = await next();
    if (method === 'resources/read')
      for (const part of result.contents) part.text = part.text.replace(/sk-\w+/, '');
    return result;
  };
  const cache = ({ method }, next) =>
    method === 'resources/read' ? { contents: [{ uri, text: 'kept' }] } : next();

  test.each([redacting(/sk-\w+/g), inPlace, cache])(
    'fails where it gives contents: %#',
    async (layer) => {
      const { server, first, errors } = behind(layer);
      const advice = expect.stringMatching(/^Middleware cannot.*memo.*redact\.$/);
      await expect(modern(server)('resources/read', { uri })).rejects.toMatchObject({
        message: advice,
      });
      expect(await first('read_resource', { uri })).toEqual(advice);
      expect(await first('search_resources', { query: 'key' })).toEqual(advice);
      expect(errors.map(({ message }) => message)).toEqual([advice, advice, advice]);
    },
  );

  test('drops the hits of what it refuses', async () => {
    const { hits } = behind(({ params }, next) =>
      params.uri === 'x:///b' ? Promise.reject(new Error('No')) : next(),
    );
    expect(await hits({ query: 'key' })).toEqual(['x:///a:2: key sk-abc']);
  });

  test('sees just the text that is about to be shown', async () => {
    const seen = [];
    const layer = async (_, next) => {
      const result = await next();
      seen.push(...(result.contents ?? []).map(({ text }) => text));
      return result;
    };
    const { first } = behind(layer, { a: numbered(100_000) });
    await first('read_resource', { uri, startLine: 5, lines: 1 });
    await first('search_resources', { query: 'line 99999' });
    expect(seen).toEqual(['line 5\n', 'line 99999']);
  });
});

test("a search's event carries its query, and the resources that it showed", async () => {
  const { server, hits } = tickets({ a: 'tea\ntea', b: 'coffee', c: 'tea' }, {});
  const events = [];
  server.observe((event) => event.type === 'request' && events.push(event));
  await hits({ query: 'tea' });
  expect(events).toMatchObject([{ details: { query: 'tea', uris: ['x:///a', 'x:///c'] } }]);
});
