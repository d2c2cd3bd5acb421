import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { blob, text } from '../../index.ts';
import { modern } from '../../server.fixture.ts';
import { forModel, numbered, shelf, textsOf } from './model.fixture.ts';

const uri = 'x://a';

function reading(content, tools = { maxChars: 1000 }) {
  const model = forModel(tools);
  model.server.resource(uri, { name: 'A', read: () => content });
  return model;
}

function inRanges(content, tools = {}, encoding?) {
  const model = forModel(tools);
  model.server.resource('x://{id}', shelf({ a: content }, encoding));
  return model;
}

describe('a budget', () => {
  test('lets a text that just fits come as one block', async () => {
    const { content } = await reading('é'.repeat(1000)).call('read_resource', { uri });
    expect(content).toEqual([{ type: 'text', text: 'é'.repeat(1000) }]);
  });

  test('cuts any parts into reads that join into the whole, and splits no character', async () => {
    const unit = fc.constantFrom('a', '\n', '\r\n', '🎉', 'e\u0301', 'x'.repeat(300));
    const parts = fc.array(fc.string({ unit, minLength: 1, maxLength: 40, size: 'max' }), {
      minLength: 1,
      maxLength: 3,
    });
    const property = fc.asyncProperty(parts, async (texts) => {
      const pages = await reading(texts).follow('read_resource', { uri });
      expect(pages.join('')).toBe(texts.join(''));
      for (const page of pages) expect(page).toMatch(/^(?!\u0301)[^\uDC00-\uDFFF]/);
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test('says what was shown', async () => {
    const result = await reading(numbered(500)).call('read_resource', {
      uri,
      startLine: 3,
      lines: 2,
    });
    expect(textsOf(result)).toEqual([
      'line 3\nline 4\n',
      expect.stringMatching(
        /^Showed lines 3 to 4\. In all it has 500 lines\..* \{"uri":"x:\/\/a","lines":2,"cursor":".*"\}$/,
      ),
    ]);
  });

  test("holds for a template's tool, which points to read_resource", async () => {
    const { server, follow } = forModel({ maxChars: 1000 });
    server.resource('n://{n}', { name: 'N', tool: 'count', read: ({ n }) => numbered(Number(n)) });
    const pages = await follow('count', { n: '300' });
    expect([pages.length > 2, pages.join('')]).toEqual([true, numbered(300)]);
  });

  test('holds for an error', async () => {
    const result = await reading('').call('read_resource', { uri: `x://${'b'.repeat(3000)}` });
    expect(result.isError).toBe(true);
  });

  test('holds with `true` too, which gives all three tools', async () => {
    const { server, follow } = reading(numbered(9000), true);
    expect(await follow('read_resource', { uri })).toHaveLength(3);
    const { tools } = await modern(server)('tools/list');
    expect(tools.map(({ name }) => name)).toEqual([
      'list_resources',
      'read_resource',
      'search_resources',
    ]);
  });

  test('counts a Chinese character as three, so that a part fits in 25,000 tokens', async () => {
    const pages = await reading('字'.repeat(29_000), {}).follow('read_resource', { uri });
    expect(pages.map(({ length }) => length <= 10_000)).toEqual([true, true, true]);
  });

  test.each([
    [{ maxChars: 10 }, '1000 or more'],
    [{ maxchars: 5000 }, 'Unknown option'],
    [{ search: 'no' }, 'true or false'],
  ])('of %j is refused', (tools, message) => expect(() => forModel(tools)).toThrow(message));
});

test.each([
  ['a\nb\nc\n', { startLine: -2 }, 'b\nc\n'],
  ['a\nb\nc', { startLine: -2 }, 'b\nc'],
  ['a\r\nb\r\nc', { startLine: -2, lines: 1 }, 'b\r\n'],
  ['a\nb', { startLine: -9 }, 'a\nb'],
  ['a\n\n\nb', { startLine: 3 }, '\nb'],
  [['a\nb', 'b\nc'], { startLine: 3 }, 'c'],
  ['a\nb', { startLine: null, lines: null, cursor: null }, 'a\nb'],
  ['a\nb', { startLine: '2', lines: '', toolCallId: 'c1' }, 'b'],
  ['a\nb\n', { startLine: 3 }, 'startLine is 3, but x://a has 2 lines of text.'],
  ['', {}, 'The text of x://a is empty.'],
])('%j with %j gives %j', async (content, input, expected) => {
  expect(await reading(content).first('read_resource', { uri, ...input })).toBe(expected);
});

test('a cursor outlasts an append, and notices any other change', async () => {
  const content = [numbered(200)];
  const { call, first } = reading(content);
  const next = JSON.parse(/\{.*/.exec(textsOf(await call('read_resource', { uri, lines: 2 }))[1]));
  content[0] += 'more';
  expect(await first('read_resource', next)).toBe('line 3\nline 4\n');
  content[0] = `new\n${content[0]}`;
  expect(await first('read_resource', next)).toMatch(/has changed.*startLine 3/);
});

describe('readRange', () => {
  const lines = Array.from(
    { length: 300 },
    (_, n) => `${n}${'日本語'.repeat(n === 99 ? 120_000 : 300)}\n`,
  );
  const whole = lines.join('');
  const sjis = Buffer.from(whole.replaceAll('日本語', '\x93\xfa\x96\x7b\x8c\xea'), 'latin1');

  test.each([
    ['UTF-8', `\uFEFF${whole}`],
    ['UTF-16LE', Buffer.from(`\uFEFF${whole}`, 'utf16le')],
    ['UTF-16BE', Buffer.from(`\uFEFF${whole}`, 'utf16le').swap16()],
  ])('gives any lines of a large text in %s, and all of it', async (_, content) => {
    const { first, follow } = inRanges(content, { maxChars: 200_000 });
    expect((await follow('read_resource', { uri })).join('') === whole).toBe(true);
    for (const startLine of [1, 97, 101, 102, 150, 299, -1, -2, -150, -200, -300]) {
      const line = lines.at(startLine > 0 ? startLine - 1 : startLine);
      expect(await first('read_resource', { uri, startLine, lines: 1 })).toBe(line);
    }
  });

  test('decodes the encoding that the source names', async () => {
    const { first } = inRanges(sjis, {}, 'sjis');
    expect(await first('read_resource', { uri, startLine: -1 })).toBe(lines[299]);
  });

  test('is asked for little of a huge text', async () => {
    const { server, first } = forModel();
    let asked = 0;
    const readRange = (_, { start, end }) => {
      asked += end - start;
      return { bytes: Buffer.alloc(end - start, 'abc\n'), size: 2 ** 40 };
    };
    server.resource(uri, { name: 'A', read: () => 'unused', readRange });
    expect(await first('read_resource', { uri, startLine: -2 })).toBe('abc\nabc\n');
    expect(asked).toBeLessThan(1_000_000);
  });

  test('is not used under another read, and counts in a class', async () => {
    const { server, first } = forModel();
    server.resource('x://{id}', { ...shelf({ a: 'secret' }), read: () => 'clean' });
    class Ranged {
      name = 'Ranged';
      read = () => 'whole';
      readRange() {
        return { bytes: Buffer.from(this.name), size: 6 };
      }
    }
    server.resource('y://{id}', new Ranged());
    expect(await first('read_resource', { uri: 'x://a' })).toBe('clean');
    expect(await first('read_resource', { uri: 'y://a' })).toBe('Ranged');
  });

  test('gives the lines of a text with a stray byte, and names the option', async () => {
    const { call } = inRanges(Buffer.from('a\ncaf\xe9\n', 'latin1'));
    expect(textsOf(await call('read_resource', { uri, startLine: 2 }))).toEqual([
      'caf\uFFFD\n',
      expect.stringMatching(/not utf-8.*encoding option/),
    ]);
  });

  test('gives the lines after a run of NULs', async () => {
    const { first } = inRanges(`a\n${'\0'.repeat(99)}\nb\n`);
    expect(await first('read_resource', { uri, startLine: 3 })).toBe('b\n');
  });
});

describe('what a model is sent', () => {
  const JPEG = Buffer.from([0xff, 0xd8, 0xff, 0xe0]);

  test('an image is labelled by its bytes', async () => {
    const { content } = await reading(blob(JPEG, 'image/png')).call('read_resource', {
      uri,
    });
    expect(content).toEqual([{ type: 'image', mimeType: 'image/jpeg', data: '/9j/4A==' }]);
  });

  test.each([
    [blob(Buffer.from('BM..'), 'image/bmp'), '(image/bmp, 4 bytes) cannot be shown'],
    [blob(Buffer.from('<html>'), 'image/png'), 'not PNG, JPEG, GIF or WebP'],
    [blob(Buffer.alloc(100_000), 'application/zip'), '(application/zip, 100000 bytes) is binary'],
    [blob(Buffer.concat([JPEG], 3_800_000), 'image/jpeg'), 'an image too large to show'],
    [blob(''), 'is empty'],
    [blob('AQID'), 'is binary'],
    [blob(Buffer.from('PK\x03\x04')), 'is a zip archive'],
    [blob(Buffer.from('%PDF-1.4'), 'application/pdf'), '@mcp-resources/documents'],
  ])('is words in place of a blob that it cannot take: %#', async (content, words) => {
    expect(await reading(content).first('read_resource', { uri })).toContain(words);
  });

  test('is the text that a blob spells, and keeps a part with a URI of its own', async () => {
    const parts = [blob(Buffer.from('a')), { ...text('b'), uri: 'x://b' }];
    expect((await reading(parts).call('read_resource', { uri })).content).toMatchObject([
      { type: 'text', text: 'a' },
      { type: 'resource', resource: { uri: 'x://b', text: 'b' } },
    ]);
  });
});

describe('a path is taken for a URI, and errors teach', () => {
  test.each([
    [{ uri: 'README.md' }, 'Which one is meant: file:///code/README.md or file:///logs/README.md?'],
    [{ uri: './logs/a b.log' }, 'logs has a b.log'],
    [{ uri: 'a b.log' }, 'logs has a b.log'],
    [{ uri: 'file:///C%23.md' }, 'code has C#.md'],
    [{ uri: '/srv/code/C#.md' }, 'code has C#.md'],
    [{ uri: 'file:///srv/logs/README.md' }, 'logs has README.md'],
    [{ uri: 'file:///' }, 'file:///\ncode/\n  README.md\n  C%23.md\nlogs/'],
    [{ uri: 'guide' }, 'The guide'],
    [{ uri: 'pay.md' }, 'not found: pay.md\nCall list_resources'],
    [{ uri: 'file:///code/a', lines: 'all' }, '"lines" must be a whole number'],
    [{ uri: 'file:///code/a', startLine: 0 }, 'counts from 1'],
    [{ uri: 'file:///code/README.md', cursor: 'next' }, 'Invalid cursor'],
  ])('%j: %s', async (input, message) => {
    const { server, first } = forModel();
    const folders = { code: 'C#.md', secret: 'pay.md', logs: 'a b.log' };
    for (const [name, own] of Object.entries(folders)) {
      const paths = ['README.md', own];
      server.resource(`file:///${name}/{+path}`, {
        name,
        allow: () => name !== 'secret',
        localRoots: [`/srv/${name}`],
        list: () => paths.map((path) => ({ params: { path }, name: path })),
        read: ({ path }) => (paths.includes(path) ? `${name} has ${path}` : null),
      });
    }
    server.resource('docs://guide', { name: 'Guide', read: () => 'The guide' });
    expect(await first('read_resource', input)).toContain(message);
  });

  test('any tool with plain JSON Schema lists its inputs', async () => {
    const { server, first } = forModel();
    const input = { properties: { a: {}, b: {} }, additionalProperties: false };
    server.tool('t', { input, call: () => '' });
    expect(await first('t', { offset: 1 })).toContain(
      'offset: Not allowed. The known ones are: a, b',
    );
  });
});

test("a template's tool has input names that providers accept", async () => {
  const { server, first } = forModel();
  const long = 'v'.repeat(70);
  const read = (params) => Object.values(params).join();
  server.resource(`x://s{?p%5Bn%5D,p_n_,${long}}`, { name: 'S', tool: 's', read });
  const { inputSchema } = (await modern(server)('tools/list')).tools.at(-1);
  expect(Object.keys(inputSchema.properties)).toEqual(['p_n__2', 'p_n_', long.slice(0, 64)]);
  expect(await first('s', { p_n__2: '1', p_n_: '2', [long.slice(0, 64)]: '3' })).toBe('1,2,3');
});

test('the answer to many long unknown inputs fits the budget', async () => {
  const input = Object.fromEntries([...'abcdefghijklmnop'].map((name) => [name.repeat(2000), 1]));
  const answer = await forModel({ maxChars: 1000 }).first('read_resource', input);
  expect(answer).toMatch(/a…: the inputs are uri, startLine/);
});

test('a cursor outlasts an append that puts its place in a new section', async () => {
  const { server, call, follow } = forModel();
  let log = `${'line\n'.repeat(40_000)}${'y'.repeat(62_000)}`;
  server.resource('x://log', {
    name: 'Log',
    read: () => log,
    readRange: (_, { start, end }) => ({
      bytes: Buffer.from(log.slice(start, end)),
      size: log.length,
    }),
  });
  const [shown, more] = textsOf(await call('read_resource', { uri: 'x://log', startLine: -1 }));
  log += 'z'.repeat(1000);
  const rest = await follow('read_resource', JSON.parse(/\{.*/.exec(more)));
  expect(shown + rest.join('')).toBe(log.slice(200_000));
});
