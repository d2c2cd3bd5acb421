import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { ResourceError } from '../../index.ts';
import { forModel, numbered, redacting, shelf, textsOf } from './model.fixture.ts';

function library(books, extra = {}, tools = {}) {
  const model = forModel(tools);
  model.server.resource('x:///{+id}', { ...shelf(books), ...extra });
  return model;
}

const texts = async (model, input, auth?) =>
  textsOf(await model.call('search_resources', input, auth));

describe('with no hit for a plain query', () => {
  const model = () => library({ a: 'x\nbrew green tea', b: 'coffee' });

  test('it gives those in any case', async () => {
    expect(await model().hits({ query: 'Green' })).toEqual([
      'No hits in that case. In any case:',
      'x:///a:2: brew green tea',
    ]);
  });

  test('pages of those go on', async () => {
    const { hits } = library({ a: numbered(200) }, {}, { maxChars: 1000 });
    expect(new Set(await hits({ query: 'LINE' })).size).toBe(201);
  });

  test('it ranks, for two words or more', async () => {
    expect(await model().hits({ query: 'How is tea brewed?' })).toEqual([
      expect.stringMatching(/^No hits for that exact text/),
      'x:///a:2: brew green tea',
    ]);
    expect(await model().hits({ query: 'brewed' })).toEqual(['No hits.']);
  });
});

test('a plain miss does not wait long for its ranking, and is no error', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const search = ({ regex }) =>
    regex ? new Promise(() => setImmediate(() => vi.advanceTimersByTime(3000))) : [];
  expect(await texts(library({}, { search, searchPatterns: true }), { query: 'a tea' })).toEqual([
    'No hits. To rank by its words, set mode to ranked.',
  ]);
});

test('mode files counts lines, over as many pages as it takes', async () => {
  expect(
    await texts(
      library({ 'src/a.ts': 'Gate\ngate gate', 'src/a.test.ts': 'gate', 'b.md': 'gate' }),
      { query: 'gate', mode: 'files' },
    ),
  ).toEqual(['x:///src/a.ts: 2\nx:///src/a.test.ts: 1\nx:///b.md: 1', '4 hits in 3 resources.']);
  const books = Object.fromEntries(Array.from({ length: 200 }, (_, n) => [n, 'tea\ntea']));
  const pages = await library(books, {}, { maxChars: 1000 }).follow('search_resources', {
    query: 'tea',
    mode: 'files',
  });
  expect(new Set(pages.join('\n').match(/\d+: 2/g)).size).toBe(200);
  expect(pages.at(-1)).toMatch(/400 hits in 200 resources/);
});

test('context gives each line once, and parts runs of lines', async () => {
  const { hits } = library({ a: 'tea\nb\ntea\nd\ne\nf\ntea', b: 'tea\r\nz\r\n' });
  expect((await hits({ query: 'tea', context: 1 })).join('|')).toBe(
    'x:///a:1: tea|2- b|x:///a:3: tea|4- d|--|6- f|x:///a:7: tea|--|x:///b:1: tea|2- z',
  );
});

test('context is right all through a large text, and on every page', async () => {
  const { hits } = library({ a: numbered(90_000) }, {}, { maxChars: 2000 });
  const lines = (await hits({ query: '000$', regex: true, context: 2 })).filter((l) => l !== '--');
  expect(lines).toHaveLength(90 * 5 - 2);
  for (const line of lines) expect(line).toMatch(/^(?:x:\/\/\/a:)?(\d+)[:-] line \1$/);
});

test('a match that is longer than the snippet is shown from its start', async () => {
  const { hits } = library({ a: `${'x'.repeat(500)}<${'y'.repeat(500)}>` });
  expect(await hits({ query: '<y+>', regex: true })).toEqual([`x:///a:1: …<${'y'.repeat(199)}…`]);
});

test.each([
  ['app/[locale]/**', ['app/[locale]/a', 'app/l/a']],
  ['[user-id].ts', ['[user-id].ts']],
  ['a,b.md', ['a,b.md']],
  ['*.md, *.ts', ['[user-id].ts', 'a,b.md']],
])('the glob %s is taken both as names and as syntax', async (glob, found) => {
  const names = ['[user-id].ts', 'a,b.md', 'app/[locale]/a', 'app/l/a'];
  const { hits } = library(Object.fromEntries(names.map((name) => [name, 'tea'])));
  const all = await hits({ query: 'tea', glob });
  expect(
    all.map((hit) => decodeURIComponent(hit).slice('x:///'.length, -':1: tea'.length)),
  ).toEqual(found);
});

describe('a hook that takes no patterns', () => {
  const books = { a: 'We study tea', b: 'coffee' };
  const forwarding = (asked) => ({
    searchPatterns: undefined,
    search({ text, regex }) {
      asked.push(regex);
      return Object.keys(books).flatMap((id) =>
        books[id].includes(text) ? { params: { id } } : [],
      );
    },
  });

  test.each([
    { query: 't[e]a', regex: true },
    { query: 'studies of teas', mode: 'ranked' },
  ])('is given none for %j', async (input) => {
    const asked = [];
    expect(await library(books, forwarding(asked)).hits(input)).toEqual(['x:///a:1: We study tea']);
    expect(asked).not.toContain(true);
  });

  test('is not paged through its list for a plain query', async () => {
    const list = vi.fn(() => []);
    const { hits } = library(books, { ...forwarding([]), list });
    await hits({ query: 'tea' });
    await hits({ query: 'tea', mode: 'ranked' });
    expect(list).not.toHaveBeenCalled();
  });
});

describe('a ranking', () => {
  test('gives the best section first, with its heading, and names too', async () => {
    const text =
      '# Tea\nIt is a drink.\n## Brewing\nIntro.\n\nBrew tea for 3 minutes.\n## Cups\nOf clay.';
    const { server, hits } = library({ a: text }, { mimeType: 'text/markdown' });
    server.resource('db://{id}', { name: 'Row', description: 'A kind of tea', read: () => '' });
    const [first, ...rest] = await hits({ query: 'how long to brew tea', mode: 'ranked' });
    expect(first).toBe('x:///a:4: Brewing — Intro. Brew tea for 3 minutes.');
    expect(rest.sort()).toEqual([
      'db://{id}: Row — A kind of tea',
      'x:///a:2: Tea — It is a drink.',
    ]);
  });

  test('has ten hits in 3,000 characters', async () => {
    const long = `tea ${'word '.repeat(400)}`;
    const books = Object.fromEntries(
      Array.from({ length: 30 }, (_, n) => [`some/long/path/${n}`, long]),
    );
    const [result] = await texts(library(books), { query: 'tea', mode: 'ranked' });
    expect(result.split('\n')).toHaveLength(10);
    expect(result.length).toBeLessThanOrEqual(3000);
  });

  test('shows the most of its best hit, and puts copies last', async () => {
    const long = `Tea is tea. ${'word '.repeat(100)}The end.`;
    const { hits } = library({ a: long, b: long, c: 'No tea here.' });
    const [first, ...rest] = await hits({ query: 'tea', mode: 'ranked' });
    expect(first).toBe(`x:///a:1: ${long}`);
    expect(rest.map((hit) => hit.slice(0, 6))).toEqual(['x:///c', 'x:///b']);
  });

  test('finds a line deep in a large text', async () => {
    const { hits } = library({ a: `${numbered(60_000)}the kettle boils\n` });
    expect(await hits({ query: 'boiling kettles', mode: 'ranked' })).toEqual([
      'x:///a:60001: the kettle boils',
    ]);
  });
});

describe.each(['ranked', 'files', 'lines'])(
  'in mode %s, what is hidden changes nothing',
  (mode) => {
    const open = { a: 'green', b: 'tea', c: 'green', d: 'green x' };
    const secrets = Object.fromEntries(
      Array.from({ length: 300 }, (_, n) => [`no${n}`, 'tea TEA']),
    );
    const input =
      mode === 'ranked' ? { query: 'green tea', mode } : { query: 'e', mode, glob: '*' };

    test('by a rule', async () => {
      const allowInstance = ({ params }) => !params.id.startsWith('no');
      expect(await texts(library({ ...secrets, ...open }, { allowInstance }), input)).toEqual(
        await texts(library(open), input),
      );
    });

    test('by middleware that refuses', async () => {
      const model = library({ ...secrets, ...open });
      model.server.use(({ params }, next) =>
        params.uri?.startsWith('x:///no') ? Promise.reject(new ResourceError('No')) : next(),
      );
      expect(await texts(model, input)).toEqual(await texts(library(open), input));
    });

    test('by middleware that rewrites, which fails the search', async () => {
      const model = library({ a: 'green tea' });
      model.server.use(redacting(/tea/g));
      const result = await model.call('search_resources', input);
      expect([result.isError, textsOf(result).join()]).toEqual([
        true,
        expect.not.stringContaining('x:///a:'),
      ]);
      expect(model.errors.splice(0)[0].message).toMatch(/redact/);
    });

    test('by redact', async () => {
      const redact = (text) => text.replaceAll(/ ?TEA/g, '');
      expect(await texts(library({ ...open, a: 'green TEA TEA' }, { redact }), input)).toEqual(
        await texts(library(open), input),
      );
    });
  },
);

describe.each(['lines', 'files', 'ranked'])('in mode %s, a source', (mode) => {
  const beside = (search) => {
    const model = forModel();
    model.server.resource('bad:///{+id}', { ...shelf({}), search });
    model.server.resource('x:///{+id}', shelf({ a: 'tea' }));
    return model;
  };

  test('that throws is named, and the rest is given', async () => {
    const model = beside(() => Promise.reject(new Error('secret detail')));
    const [hits, notes] = await texts(model, { query: 'tea', mode });
    expect(hits).toMatch(/^x:\/\/\/a:/);
    expect(notes).toMatch(/bad:\/\/\/\{\+id\} failed/);
    expect(notes).not.toMatch(/secret/);
    expect(model.errors.splice(0)).toHaveLength(1);
  });

  test('that hangs is named, and the rest is given', async () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => vi.useRealTimers());
    let result: string[];
    const model = beside(() => new Promise(() => {}));
    texts(model, { query: 'tea', mode }).then((given) => {
      result = given;
    });
    await vi.waitUntil(() => vi.advanceTimersByTime(500) && result, { interval: 2, timeout: 9000 });
    expect(result[0]).toMatch(/^x:\/\/\/a:/);
    expect(result[1]).toMatch(/bad:\/\/\/\{\+id\} ran out of time/);
  });
});

test('a resource whose read fails is counted and reported, and the rest is searched', async () => {
  const model = library(
    { a: '', b: '' },
    {
      read: ({ id }) => (id === 'a' ? Promise.reject(new Error('Disk')) : 'tea'),
      convert: { accepts: () => false },
    },
  );
  expect(await texts(model, { query: 'tea' })).toEqual([
    'x:///b:1: tea',
    '1 document could not be looked into (x:///a).',
  ]);
  expect(model.errors.splice(0)).toMatchObject([{ message: 'Disk' }]);
});

test('a cursor of format 1, as it was first written, still opens', async () => {
  const { hits } = library({ a: 'tea 1\ntea 2\ntea 3' });
  expect(
    await hits({ query: 'tea', cursor: 'WzEsMzg3Mjk5Mzk5NCwieDovLy97K2lkfSIsbnVsbCwyXQ==' }),
  ).toEqual(['x:///a:3: tea 3']);
});
