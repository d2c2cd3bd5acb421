import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { forModel, numbered, shelf, textsOf } from './model.fixture.ts';

function library(books, extra = {}, tools = {}) {
  const model = forModel(tools);
  model.server.resource('x:///{+id}', { ...shelf(books), ...extra });
  return model;
}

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
  [{ query: 'axb', prefix: './b', regex: 'true', cursor: '' }, ['b.md:1: axb gate']],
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
  [{ query: '' }, /is required/],
  [{ query: 'a', cursor: 'x' }, /Invalid cursor/],
  [{ query: 'gate|door' }, /^No hits.*set regex/],
  [{ query: 'gate\\|door' }, /^No hits.*a\|b with no backslash/],
  [{ query: 'gate\\|door', regex: true }, /^No hits.*a\|b with no backslash/],
  [{ query: 'a\\nb', regex: true }, /^No hits.*one line/],
  [{ query: '*.md' }, /^No hits.*list_resources as glob/],
  [{ query: '?!', mode: 'ranked' }, /needs a word/],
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

test('a hook that has not said that it takes patterns is given none', async () => {
  const { hits } = library({ a: 'tea' }, { search: () => expect.fail() });
  expect(await hits({ query: 't.a', regex: true })).toEqual(['x:///a:1: tea']);
});

test('a long line is trimmed around its match', async () => {
  const [hit] = await library({ a: `${'🎉'.repeat(9000)}needle${'🎉'.repeat(9000)}` }).hits({
    query: 'needle',
  });
  expect(hit).toMatch(/^x:\/\/\/a:1: …🎉{1,99}needle🎉{1,99}…$/u);
});

test('within a long line that is read again, nothing is its start or end', async () => {
  const { hits } = library({ f: `a\nb${'a'.repeat(40_000)}b` }, { searchPatterns: false });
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

  test("a rule: a source's own cursor does not show the hidden row that it names", async () => {
    const { call, hits } = library(
      {},
      {
        allowInstance: ({ params }) => params.id !== 'hidden',
        *search() {
          for (let line = 1; line <= 99; line++)
            yield { params: { id: 'z' }, line, text: `line ${line}`, cursor: 'after hidden' };
        },
      },
      { maxChars: 1000 },
    );
    const [, last] = textsOf(await call('search_resources', { query: 'line' }));
    const { cursor } = JSON.parse(/\{.*\}$/.exec(last)[0]);
    expect(Buffer.from(cursor.replace(/^2\./, ''), 'base64').toString()).not.toContain('hidden');
    expect(new Set(await hits({ query: 'line' })).size).toBe(99);
    const cut = await call('search_resources', { query: 'line', cursor: cursor.slice(0, -8) });
    expect(textsOf(cut)[0]).toMatch(/^Invalid cursor.*search again/);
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
    expect(await hits({ query: 'key' })).toEqual(['No hits.']);
  });

  test('middleware that leads a read elsewhere', async () => {
    const { server, hits } = library({ a: 'secret', b: 'clean' });
    server.use(redirectingTo('x:///b'));
    expect(await hits({ query: 'secret' })).toEqual(['No hits.']);
  });
});

test('at the deadline it gives what it has, and stops the source', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  let signal: AbortSignal;
  async function* search(_, context) {
    signal = context.signal;
    yield { uri: 'x:///a', line: 1, text: 'tea' };
    await new Promise(() => setImmediate(() => vi.advanceTimersByTime(20_000)));
  }
  const result = await library({}, { search }).call('search_resources', { query: 'tea' });
  expect(textsOf(result)).toEqual(['x:///a:1: tea', expect.stringMatching(/ran out of time.*\}$/)]);
  expect(signal.aborted).toBe(true);
});
