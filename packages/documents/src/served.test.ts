import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { directory } from '@mcp-resources/files';
import { blob, ResourceError, ResourceServer } from '@mcp-resources/server';
import { connectInMemory } from '@mcp-resources/server/testing';
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { docx, pdf, SCAN, xlsx, zip } from './documents.fixture.ts';
import { documents } from './index.ts';

const convert = documents();
const CLAIM = pdf(['Cover letter', 'Claim SF-1008 by ines@example.org']);
const DRIVE = {
  'claim.pdf': CLAIM,
  'costs.xlsx': xlsx({ Summary: [['Total']], Repairs: [['SF-1008', 300]] }),
  'letter.docx': docx(['# Dear all', 'The {bumper} was repainted.']),
  'notes.txt': 'See SF-1008',
  'plot.ipynb': JSON.stringify({
    cells: [
      { cell_type: 'code', source: 'plot()', outputs: [{ data: { 'image/png': 'iVBORw0K' } }] },
    ],
  }),
};
const redact = (text) => text.replace(/\w+@example\.org/g, '[email]');

afterEach(() => vi.useRealTimers());

function serve(definition, options = {}) {
  const server = new ResourceServer({ name: 'a', version: '1', resourceTools: true, ...options });
  server.resource('file:///{+path}', definition);
  onTestFinished(() => server.close());
  const as = (auth?) => {
    const client = connectInMemory(server, { auth });
    const call = async (name, input) => {
      const { content } = await client.request('tools/call', { name, arguments: input });
      return content.map(({ text }) => text).join('\n');
    };
    return {
      search: (query, more = {}) => call('search_resources', { query, ...more }),
      part: (path, more = {}) => call('read_resource', { uri: `file:///${path}`, ...more }),
      read: async (path) =>
        (await client.request('resources/read', { uri: `file:///${path}` })).contents[0],
    };
  };
  return { server, as, ...as() };
}

function serveFolder(files, fields = {}) {
  const root = mkdtempSync(join(tmpdir(), 'documents-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const write = (name, content) => writeFileSync(join(root, name), content);
  for (const [name, content] of Object.entries(files)) write(name, content);
  return { write, ...serve({ ...directory(root, { convert }), ...fields }) };
}

function serveReads(files, fields = {}) {
  const all = { ...files };
  const served = serve({
    name: 'Store',
    convert,
    read: ({ path }) => all[path],
    list: () => Object.keys(all).map((path) => ({ params: { path }, name: path })),
    ...fields,
  });
  return { write: (name, content) => Object.assign(all, { [name]: content }), ...served };
}

describe.each([
  ['a folder', serveFolder],
  ['a source with only read and list', serveReads],
])('%s', (_, serveFiles) => {
  it("names a hit's page or sheet, and its line opens there", async () => {
    const { search, part } = serveFiles(DRIVE);
    expect((await search('SF-1008')).split('\n')).toEqual([
      'file:///claim.pdf:5: [page 2] Claim SF-1008 by ines@example.org',
      'file:///costs.xlsx:6: [sheet Repairs] | SF-1008 | 300 |',
      'file:///notes.txt:1: See SF-1008',
    ]);
    expect(await part('claim.pdf', { startLine: 5 })).toMatch(/^Claim SF-1008/);
  });

  it('counts, ranks and matches patterns in the text', async () => {
    const { search } = serveFiles(DRIVE);
    expect(await search('SF-1008', { mode: 'files' })).toContain('file:///claim.pdf: 1');
    expect(await search('painted bumpers', { mode: 'ranked' })).toMatch(
      /^file:\/\/\/letter\.docx:\d/,
    );
    expect(await search('who claimed', { mode: 'ranked' })).toMatch(/claim\.pdf:\d+: \[page 2\]/);
    expect(await search('SF-\\d+ by', { regex: true })).toContain('claim.pdf:5: [page 2]');
  });

  it("takes no comment of an author's for the mark of a page", async () => {
    const { search } = serveFiles({ 'deck.md': '<!-- slide 1: prices -->' });
    expect(await search('price', { mode: 'ranked' })).toBe(
      'file:///deck.md:1: <!-- slide 1: prices -->',
    );
  });

  it('numbers lines alike for a hit and a read, where a CR stands alone', async () => {
    const { search, part } = serveFiles({ 'log.txt': '10%\r20%\rdone\r\nnext\r\r\nfailed\n' });
    expect(await search('failed')).toBe('file:///log.txt:3: failed');
    expect(await part('log.txt', { startLine: 3 })).toBe('failed\n');
  });

  it('ranks a word with a dotted capital I', async () => {
    const { search } = serveFiles({ 'a.txt': 'İstanbul' });
    for (const query of ['İstanbul', 'istanbul'])
      expect(await search(query, { mode: 'ranked' })).toBe('file:///a.txt:1: İstanbul');
  });

  it.each(['Helvetica', 'iVBORw0K', 'cell_type'])('has no hit for %s in raw bytes', async (raw) => {
    expect(await serveFiles(DRIVE).search(raw)).toMatch(/^No hits/);
  });

  it('shows an edit in the next read', async () => {
    const { part, write } = serveFiles({ 'a.pdf': pdf(['Draft 0']) });
    for (const draft of [1, 2, 3]) {
      write('a.pdf', pdf([`Draft ${draft}`]));
      expect(await part('a.pdf')).toContain(`Draft ${draft}`);
    }
  });

  it('says what it could not look into, among what the caller may see', async () => {
    const { search, part } = serveFiles(
      {
        'hidden.pdf': pdf([SCAN]),
        'locked.pdf': pdf(['Text'], { isLocked: true }),
        'mixed.pdf': pdf(['Typed', SCAN]),
        'old.zip': zip({ 'a.txt': 'Text' }),
        'scan.pdf': pdf([SCAN]),
      },
      { allowInstance: ({ params }) => params.path !== 'hidden.pdf' },
    );
    const found = await search('absent');
    expect(found).toContain(
      '3 documents could not be looked into (file:///locked.pdf, file:///old.zip, file:///scan.pdf).',
    );
    expect(found).toContain('Scanned pages of 1 document');
    expect(found).not.toContain('hidden');
    expect(await part('scan.pdf')).toMatch(
      /^file:\/\/\/scan\.pdf cannot be read as text\. It is a scan/,
    );
    expect(await part('hidden.pdf')).not.toContain('scan');
  });

  it("gives resources/read the file's bytes, but under redact only redacted Markdown", async () => {
    const { blob } = await serveFiles(DRIVE).read('letter.docx');
    expect(blob).toBe(Buffer.from(DRIVE['letter.docx']).toString('base64'));

    const { read, part, search } = serveFiles({ ...DRIVE, 'scan.pdf': pdf([SCAN]) }, { redact });
    const { text, mimeType } = await read('claim.pdf');
    expect([text, mimeType]).toEqual([await part('claim.pdf'), 'text/markdown']);
    expect(text).toContain('Claim SF-1008 by [email]');
    expect(await search('SF-1008')).toContain('claim.pdf:5: [page 2] Claim SF-1008 by [email]');
    expect(await search('ines@')).toMatch(/^No hits/);
    await expect(read('scan.pdf')).rejects.toThrow('is a scan');
  });

  it('shows middleware the text, and lets it refuse', async () => {
    const { server, search } = serveFiles(DRIVE);
    server.use(async ({ method }, next) => {
      const result = await next();
      if (method === 'resources/read' && result.contents[0]?.text.includes('ines@'))
        throw new ResourceError('Personal');
      return result;
    });
    const found = await search('SF-1008');
    expect(found).toContain('costs.xlsx');
    expect(found).not.toContain('claim.pdf');
  });

  it.each(['lines', 'files', 'ranked'])(
    'converts on when a search for %s is out of time',
    async (mode) => {
      const names = Array.from({ length: 30 }, (_, at) => `${10 + at}.pdf`);
      const converted = new Set();
      let release: () => void;
      const released = new Promise<void>((resolve) => (release = resolve));
      const slow = vi.fn(async (document) => {
        await released;
        const conversion = await convert.convert(document);
        converted.add(document.uri);
        return conversion;
      });
      const files = Object.fromEntries(names.map((name) => [name, CLAIM]));
      const { search } = serveFiles(files, { convert: { ...convert, convert: slow } });

      vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
      const searching = search('SF-1008', { mode });
      await vi.waitUntil(() => slow.mock.calls.length >= 4, 10_000);
      await vi.advanceTimersByTimeAsync(25_000);
      expect(await searching).toContain('ran out of time');
      vi.useRealTimers();
      release();
      await expect.poll(() => converted.size, { timeout: 10_000 }).toBe(names.length);
    },
  );

  it('converts no more once the server has closed', async () => {
    const names = Array.from({ length: 60 }, (_, at) => `${10 + at}.pdf`);
    let late: Promise<unknown>;
    const stuck = vi.fn(
      ({ signal }) => (late ??= once(signal, 'abort').then(() => ({ text: '' }))),
    );
    const files = Object.fromEntries(names.map((name) => [name, CLAIM]));
    const { server, search } = serveFiles(files, { convert: { ...convert, convert: stuck } });

    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
    const searching = search('SF-1008');
    await vi.waitUntil(() => stuck.mock.calls.length === 12, 10_000);
    await vi.advanceTimersByTimeAsync(25_000);
    await searching;
    // The first is asked for again by what goes on after the search.
    const isFirst = ([{ uri }]) => uri === 'file:///10.pdf';
    await vi.waitUntil(() => stuck.mock.calls.filter(isFirst).length === 2, 10_000);
    await server.close();
    await late;
    await vi.advanceTimersByTimeAsync(25_000);
    expect(stuck.mock.calls.length).toBeLessThan(30);
  });

  it.each(['lines', 'files', 'ranked'])(
    'passes over a slow document for %s, unless no other has a hit',
    async (mode) => {
      let release: (conversion: unknown) => void;
      const late = new Promise((resolve) => (release = resolve));
      const slow = vi.fn(async ({ uri }) => (uri.endsWith('a.pdf') ? late : { text: 'Tea' }));
      const { search } = serveFiles(
        { 'a.pdf': CLAIM, 'b.pdf': CLAIM },
        { convert: { ...convert, convert: slow } },
      );
      const asked = (name) => slow.mock.calls.filter(([{ uri }]) => uri.endsWith(name)).length;
      const passTime = async (until) => {
        await vi.waitUntil(until, 10_000);
        await vi.advanceTimersByTimeAsync(5000);
      };
      vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });

      const [found] = await Promise.all([search('tea', { mode }), passTime(() => asked('a.pdf'))]);
      expect(found).toMatch(/^file:\/\/\/b\.pdf:/);
      expect(found).toContain(
        'Ask again soon for 1 document still being converted (file:///a.pdf).',
      );

      const searching = search('coffee', { mode });
      await passTime(() => asked('a.pdf') === 2);
      await vi.waitUntil(() => asked('a.pdf') === 3, 10_000);
      release({ text: 'Coffee' });
      expect(await searching).toMatch(/^file:\/\/\/a\.pdf:/);
      expect(await searching).not.toContain('Ask again');
    },
  );
});

it('counts a document in a format that is not converted, and says so', async () => {
  const mail = Buffer.from('d0cf11e0a1b11ae10001', 'hex');
  const { search, part } = serveFolder({ 'mail.msg': mail, 'robot.msg': 'int32 speed' });
  expect(await search('speed')).toBe(
    'file:///robot.msg:1: int32 speed\n1 document could not be looked into (file:///mail.msg).',
  );
  expect(await part('mail.msg')).toContain('is a document in a format that is not read.');
});

it('names the package where a folder has no convert', async () => {
  const { search, part } = serveFolder(DRIVE, { convert: undefined });
  expect(await search('absent')).toMatch(/3 documents could not be .*@mcp-resources\/documents/);
  expect(await part('claim.pdf')).toContain('@mcp-resources/documents');
});

it("shows no hit of a source's own search in a document's bytes", async () => {
  const search = () => [{ params: { path: 'a.html' }, line: 9, text: '<b>Open</b>' }];
  const served = serveReads({ 'a.html': '<b>Open</b>' }, { search });
  expect(await served.search('Open')).toBe('file:///a.html:1: Open');
});

it("reads a version once, and never gives one caller's text to another", async () => {
  const bytesOf = ({ subject, claims }) => pdf([`${subject} of ${claims.org}`, ' '.repeat(20_000)]);
  const whole = vi.fn();
  const { as } = serve(
    {
      name: 'Payslip',
      convert,
      read: (_, { auth }) => blob(bytesOf(auth), 'application/pdf'),
      readRange(_, { auth, start, end }) {
        const bytes = bytesOf(auth);
        if (end === bytes.length) whole();
        const range = { bytes: bytes.subarray(start, end), size: bytes.length };
        return { ...range, version: '1', mimeType: 'application/pdf' };
      },
    },
    { tenantOf: ({ claims }) => claims.org },
  );
  let tokens = 0;
  for (const name of ['Ann of A', 'Bob of A', 'Ann of B', 'Ann of A']) {
    const [subject, org] = name.split(' of ');
    expect(
      await as({ subject, scopes: [], claims: { org, iat: ++tokens } }).part('mine'),
    ).toContain(name);
  }
  expect(whole).toHaveBeenCalledTimes(3);
});

it('refuses a convert that was not called', () => {
  expect(() => serveReads({}, { convert: documents })).toThrow(/convert.*documents\(\)/);
});
