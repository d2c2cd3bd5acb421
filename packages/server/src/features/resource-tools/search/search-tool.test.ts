import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { ResourceError } from '../../../index.ts';
import { forModel, numbered, redacting, shelf, textsOf } from '../model.fixture.ts';

function library(books, extra = {}, tools = {}) {
  const model = forModel(tools);
  model.server.resource('x:///{+id}', { ...shelf(books), ...extra });
  return model;
}

const readingAs = (text) => (request, next) =>
  request.method === 'resources/read' ? { contents: [{ uri: request.params.uri, text }] } : next();

const redirectingTo = (uri) => (request, next) => {
  if (request.method === 'resources/read') request.params = { uri };
  return next();
};

const BOOKS = {
  'src/a.ts': 'Gate\ngate(a.b)\ncafe\u0301',
  'src/a.test.ts': 'gate',
  'b.md': 'axb gate',
};

test.each([
  [{ query: 'Gate' }, ['src/a.ts:1: Gate']],
  [{ query: 'a.b' }, ['src/a.ts:2: gate(a.b)']],
  [{ query: 'café\n', regex: null }, ['src/a.ts:3: cafe\u0301']],
  [{ query: '^a.b', regex: true }, ['b.md:1: axb gate']],
  [{ query: '^g\\S{3}$', regex: true }, ['src/a.ts:1: Gate', 'src/a.test.ts:1: gate']],
  [{ query: 'gate', prefix: 'x:///b' }, ['b.md:1: axb gate']],
  [{ query: 'gate', glob: 'src/**/*.test.{js, ts}' }, ['src/a.test.ts:1: gate']],
  [{ query: 'gate', glob: '!*.ts' }, ['b.md:1: axb gate']],
])('%j finds %j', async (input, hits) => {
  expect(await library(BOOKS).hits(input)).toEqual(hits.map((hit) => `x:///${hit}`));
});

test.each([
  [{ query: 'gate(', regex: true }, /not valid: missing closing \).*put \\ before it/],
  [{ query: '(?=a)', regex: true }, /no lookaround/],
  [{ query: '\\w{900}\\d{900}', regex: true }, /too complex/],
  [{ query: 'a', glob: '*.{ts' }, /The glob is not valid/],
  [{ query: 'a\nb' }, /one line/],
  [{ query: '' }, /one line/],
  [{ query: 'a', prefix: 'src' }, /Did you mean x:\/\/\/src\?/],
  [{ query: 'a', cursor: 'x' }, /Invalid cursor/],
  [{ query: 'gate|door' }, /^No hits.*set regex/],
])('%j is told %s', async (input, message) => {
  expect(await library(BOOKS).first('search_resources', input)).toMatch(message);
});

test('a pattern that makes RegExp run for ever is answered', async () => {
  const { hits } = library({ a: `${'a'.repeat(5000)}!` });
  expect(await hits({ query: '^(a+)+$', regex: true })).toEqual(['No hits.']);
});

test('no hits says that a template was passed over, if it is in reach', async () => {
  const { server, first } = library(BOOKS);
  const search = (input) => first('search_resources', { query: 'ana', ...input });
  server.resource('secret://{id}', { name: 'Secret', allow: () => false, read: () => 'ana' });
  expect(await search({})).toBe('No hits.');
  server.resource('db://{id}', { name: 'Row', read: () => 'ana' });
  expect(await search({})).toMatch(/^No hits.*not searched/);
  expect(await search({ prefix: 'secret://' })).toBe('No hits.');
});

test('a long line is trimmed around its match', async () => {
  const [hit] = await library({ a: `${'🎉'.repeat(9000)}needle${'🎉'.repeat(9000)}` }).hits({
    query: 'needle',
  });
  expect(hit).toMatch(/^x:\/\/\/a:1: …🎉{1,99}needle🎉{1,99}…$/u);
});

test('within a long line that is read again, nothing is its start or end', async () => {
  const { server, hits } = library({ f: `a\nb${'a'.repeat(40_000)}b` });
  server.use((_, next) => next());
  expect(await hits({ query: '^a|a$', regex: true })).toEqual(['x:///f:1: a']);
});

test('names and descriptions are searched where there is no handler, and nothing is read', async () => {
  const { server, hits } = forModel();
  const read = () => expect.fail();
  server.resource('x://a', { name: 'A', description: 'On tea,\nhot', read });
  server.resource('t://{id}', {
    name: 'Teas',
    read,
    list: () => [
      { uri: 't://1', name: 'Green tea' },
      { uri: 't://2', name: 'Coffee' },
    ],
  });
  expect(await hits({ query: 'tea' })).toEqual([
    't://{id}: Teas',
    'x://a: A — On tea, hot',
    't://1: Green tea',
  ]);
});

test('for a hit with no text, the server finds the lines', async () => {
  const { hits } = library({ a: 'x\ntea\ntea' }, { search: async () => [{ uri: 'x:///a' }] });
  expect(await hits({ query: 'tea' })).toEqual(['x:///a:2: tea', 'x:///a:3: tea']);
});

test.each([false, true])('pages give every hit once (middleware: %s)', async (hasMiddleware) => {
  const { server, hits } = library({ a: numbered(90), b: numbered(90) }, {}, { maxChars: 1000 });
  for (let n = 0; n < 70; n++) server.resource(`n://${n}`, { name: `line ${n}`, read: () => '' });
  if (hasMiddleware) server.use((_, next) => next());
  const all = await hits({ query: 'line' });
  expect([all.length, new Set(all).size]).toEqual([250, 250]);
});

describe('is no way round', () => {
  test('a rule: hidden hits change no page or cursor', async () => {
    const allowInstance = ({ params }) => params.id !== 'hidden';
    const pagesOf = async (books) => {
      const { call } = library(books, { allowInstance }, { maxChars: 1000 });
      return textsOf(await call('search_resources', { query: 'line' }));
    };
    const absent = await pagesOf({ a: numbered(9), z: numbered(99) });
    expect(absent).toHaveLength(2);
    expect(await pagesOf({ a: numbered(9), hidden: numbered(99), z: numbered(99) })).toEqual(
      absent,
    );
  });

  test.each([
    ['another read', { read: () => 'clean' }],
    ['allow', { allow: () => false }],
    ['a schema that refuses', { params: { id: z.literal('b') } }],
    ['a schema that converts', { params: { id: z.string().transform(() => 'b') } }],
  ])('%s', async (_, extra) => {
    expect(await library({ a: 'secret', b: 'clean' }, extra).hits({ query: 'secret' })).toEqual([
      expect.stringMatching(/^No hits/),
    ]);
  });

  test('a resource that stands in front', async () => {
    const { server, hits } = library({ a: 'key secret' });
    server.resource('x:///a', { name: 'A', read: () => 'key clean' });
    expect(await hits({ query: 'key' })).toEqual(['x:///a:1: key clean']);
  });

  test.each(['server', 'module'])('the middleware of a %s', async (where) => {
    const { server, hits } = forModel();
    const module = (scope) => {
      scope
        .use(redacting(/sk-\w+/g))
        .resource('x:///{+id}', shelf({ a: 'a\nkey sk-abc', b: 'key' }));
      scope.use(({ params }, next) =>
        params.uri === 'x:///b' ? Promise.reject(new ResourceError('No')) : next(),
      );
    };
    if (where === 'server') module(server);
    else server.mount(module);
    expect(await hits({ query: 'key' })).toEqual(['x:///a:2: key REDACTED']);
    for (const query of ['sk-a', 'REDACTED|sk-a', 'REDACTED|sk-z']) {
      expect((await hits({ query, regex: true }))[0]).toMatch(/^No hits/);
    }
  });

  test.each([
    ['redacts', '\\bR', (server) => server.use(redacting(/sk-\w+/g))],
    ['answers itself', 'no', (server) => server.use(readingAs('no'))],
    ['reads another', 'no', (server) => server.use(redirectingTo('x:///b'))],
    [
      'stands in front',
      'no',
      (server) => server.resource('x:///a', { name: 'A', read: () => 'no' }),
    ],
  ])('what %s: a choice in a pattern tells nothing of hidden text', async (_, visible, guard) => {
    const { server, hits } = library({ a: 'SECRET sk-abc', b: 'no' });
    guard(server);
    const guess = (start) => hits({ query: `${visible}|${start}`, regex: true });
    expect(await guess('sk-a')).toEqual(await guess('sk-z'));
  });

  test.each([{}, { line: 1 }])(
    'an answer in the place of a source whose hits are %j',
    async (place) => {
      async function* search({ matches }) {
        if (matches('sk-abc')) yield { uri: 'x:///a', ...place };
      }
      const { server, hits } = library({ a: 'sk-abc' }, { search });
      const guess = (start) => hits({ query: `no|${start}`, regex: true });
      server.use((_, next) => next());
      expect(await guess('sk-a')).toEqual(['x:///a:1: sk-abc']);
      server.use(readingAs('no'));
      expect(await guess('sk-a')).toEqual(await guess('sk-z'));
    },
  );

  test('middleware, though it leaves a pattern its unchanged lines, wherever they move', async () => {
    const { server, hits } = library({ a: 'BEGIN\nkey\nEND\nkey 1\r\nkey sk-a\nkey 1' });
    server.use(redacting(/BEGIN.*END|sk-\w+/gs));
    const lines = ['x:///a:2: key 1', 'x:///a:3: key REDACTED', 'x:///a:4: key 1'];
    expect(await hits({ query: '^key', regex: true })).toEqual([lines[0], lines[2]]);
    expect(await hits({ query: '[jk]ey|door', regex: true })).toEqual(lines);
  });

  test('middleware, in a text too large to show it whole', async () => {
    const filler = `${'.'.repeat(999)}\n`.repeat(9000);
    const { server, hits } = library({ a: `${filler}key sk-a\n${filler}key sk-b` });
    server.use(redacting(/sk-\w+/g));
    expect(await hits({ query: 'key' })).toEqual([
      'x:///a:9001: key REDACTED',
      'x:///a:18002: key REDACTED',
    ]);
  });
});

test('at the deadline it gives what it has, and stops the source', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  let signal: AbortSignal;
  async function* search(_, context) {
    signal = context.signal;
    yield { uri: 'x:///a', line: 1, text: 'tea' };
    await new Promise(() => vi.advanceTimersByTime(20_000));
  }
  const result = await library({}, { search }).call('search_resources', { query: 'tea' });
  expect(textsOf(result)).toEqual([
    'x:///a:1: tea',
    expect.stringMatching(/stopped after 20 s.*\}$/),
  ]);
  expect(signal.aborted).toBe(true);
});
