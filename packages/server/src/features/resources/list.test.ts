import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ada, isAdmin, modern, pages, serve } from '../../server.fixture.ts';

const plain = { name: 'Plain', read: () => '' };
const urisOf = (page) => page.resources.map(({ uri }) => uri);
const range = (length) => Array.from({ length }, (_, index) => index);

function withFixed(names, options = {}) {
  const { server } = serve({ pageSize: 2, ...options });
  for (const name of names) server.resource(`x://${name}`, plain);
  return server;
}

/** A source of `total` rows that pages by key, and records what it was asked. */
function rows(total, calls = []) {
  return ({ cursor, limit }) => {
    calls.push({ cursor, limit });
    const ids = range(total)
      .slice(Number(cursor ?? 0))
      .slice(0, limit);
    const next = Number(cursor ?? 0) + ids.length;
    return {
      resources: ids.map((id) => ({ params: { id } })),
      nextCursor: next < total ? `${next}` : undefined,
    };
  };
}

describe('lists', () => {
  test('carry metadata, and nothing else of a definition', async () => {
    const { server } = serve();
    const metadata = {
      name: 'A',
      title: 'The A',
      description: 'First',
      mimeType: 'text/csv',
      icons: [{ src: 'data:,a' }],
      annotations: { audience: ['user'], priority: 0.5 },
      _meta: { 'example.com/k': 1 },
    };
    const definition = { ...metadata, size: 3, cache: { ttlMs: 1 }, read: () => '' };
    const request = modern(server.resource('x://a', definition).resource('x://a/{b}', definition));
    expect((await request('resources/list')).resources).toEqual([
      { uri: 'x://a', size: 3, ...metadata },
    ]);
    expect((await request('resources/templates/list')).resourceTemplates).toEqual([
      { uriTemplate: 'x://a/{b}', ...metadata },
    ]);
  });

  test("instances inherit the template's name and MIME type, and their URIs read back", async () => {
    const { server } = serve();
    const list = () => [{ params: { p: 'C#/a%20b?' } }, { uri: 'f:///z', name: 'Z', size: 1 }];
    const request = modern(
      server.resource('f:///{+p}', {
        name: 'File',
        mimeType: 'text/csv',
        list,
        read: ({ p }) => p,
      }),
    );
    const { resources } = await request('resources/list');
    expect(resources).toEqual([
      { uri: 'f:///C%23/a%2520b%3F', name: 'File', mimeType: 'text/csv' },
      { uri: 'f:///z', name: 'Z', mimeType: 'text/csv', size: 1 },
    ]);
    expect((await request('resources/read', { uri: resources[0].uri })).contents[0].text).toBe(
      'C#/a%20b?',
    );
  });

  test('instances of a prefix rule keep their slashes', async () => {
    const { server } = serve();
    server.resource('file:///{path}', {
      ...plain,
      match: 'prefix',
      list: () => [{ params: { path: 'a/b c' } }],
    });
    expect(urisOf(await modern(server)('resources/list'))).toEqual(['file:///a/b%20c']);
  });

  test.each([
    [undefined],
    [{ items: [] }],
    [{ resources: [], nextCursor: 5 }],
    [[{ name: 'No address' }]],
    [[null]],
  ])('a list handler that returns %j is told what to return', async (result) => {
    const { server } = serve();
    server.resource('x://{id}', { ...plain, list: () => result });
    await expect(modern(server)('resources/list')).rejects.toMatchObject({
      code: -32603,
      message: expect.stringMatching(/must (return an array|have a uri)/),
    });
  });
});

describe('pages', () => {
  test('hold 1,000 by default', async () => {
    const all = await pages(modern(withFixed(range(1001), { pageSize: undefined })));
    expect(all.map((page) => page.resources.length)).toEqual([1000, 1]);
  });

  test("pass a source's cursor through, and ask it only for the room that is left", async () => {
    const calls = [];
    const server = withFixed(['first'], { pageSize: 3 }).resource('db://{id}', {
      ...plain,
      list: rows(6, calls),
    });
    expect((await pages(modern(server))).map(urisOf)).toEqual([
      ['x://first', 'db://0', 'db://1'],
      ['db://2', 'db://3', 'db://4'],
      ['db://5'],
    ]);
    expect(calls).toEqual([
      { cursor: undefined, limit: 2 },
      { cursor: '2', limit: 3 },
      { cursor: '5', limit: 3 },
    ]);
  });

  test('give all that is visible, once and in order, for any mix of sources', async () => {
    const source = fc.record({
      kind: fc.constantFrom('fixed', 'array', 'paged', 'greedy'),
      total: fc.nat(9),
      hidden: fc.boolean(),
    });
    const property = fc.asyncProperty(
      fc.array(source, { maxLength: 6 }),
      fc.integer({ min: 1, max: 5 }),
      async (sources, pageSize) => {
        const { server } = serve({ pageSize });
        const expected = sources.flatMap(({ kind, total, hidden }, at) => {
          if (kind === 'fixed') {
            server.resource(`s${at}://one`, { ...plain, allow: () => !hidden });
            return hidden ? [] : [`s${at}://one`];
          }
          const list = {
            array: () => range(total).map((id) => ({ params: { id } })),
            paged: rows(total),
            greedy: ({ cursor }) => rows(total)({ cursor, limit: 4 }),
          }[kind];
          const shown = (id) => !hidden || id % 3 === 0;
          server.resource(`s${at}://{id}`, {
            ...plain,
            list,
            allowInstance: ({ params }) => shown(Number(params.id)),
          });
          return range(total)
            .filter(shown)
            .map((id) => `s${at}://${id}`);
        });
        const all = await pages(modern(server));
        expect(all.flatMap(urisOf)).toEqual(expected);
        expect(Math.max(...all.map((page) => page.resources.length))).toBeLessThanOrEqual(pageSize);
      },
    );
    await fc.assert(property, { seed: 2, numRuns: 200 });
  });

  test('end, with a cursor, on an endless source of which nothing is visible', async () => {
    const { server } = serve();
    const list = ({ cursor = '0' }) => ({
      resources: [{ params: { id: cursor } }],
      nextCursor: `${Number(cursor) + 1}`,
    });
    server.resource('db://{id}', { ...plain, list, allowInstance: () => false });
    expect(await modern(server)('resources/list')).toMatchObject({
      resources: [],
      nextCursor: expect.any(String),
    });
  });
});

describe('cursors', () => {
  test.each([
    ['an earlier one is removed', (server) => server.removeResource('x://a'), ['x://c', 'x://d']],
    [
      'the last one served is removed',
      (server) => server.removeResource('x://b'),
      ['x://c', 'x://d'],
    ],
    ['the next one is removed', (server) => server.removeResource('x://c'), ['x://d']],
    [
      'the last one served is added again',
      (server) => server.removeResource('x://b') && server.resource('x://b', plain),
      ['x://c', 'x://d'],
    ],
  ])('hold when %s', async (_, change, expected) => {
    const server = withFixed('abcd');
    const { nextCursor: cursor } = await modern(server)('resources/list');
    change(server);
    expect(urisOf(await modern(server)('resources/list', { cursor }))).toEqual(expected);
  });

  test('hold when the last one served comes and goes many times', async () => {
    const server = withFixed('abcd');
    const { nextCursor: cursor } = await modern(server)('resources/list');
    for (const _ of range(3)) server.removeResource('x://b') && server.resource('x://b', plain);
    expect(urisOf(await modern(server)('resources/list', { cursor }))).toEqual(['x://c', 'x://d']);
  });

  test.each([
    ['xyabcd', 'cd'],
    ['bcd', 'cd'],
    ['acd', 'cd'],
  ])('into an array hold when its rows become %s', async (later, expected) => {
    let ids = 'abcd';
    const server = withFixed([]).resource('x://{id}', {
      ...plain,
      list: () => [...ids].map((id) => ({ params: { id } })),
    });
    const { nextCursor: cursor } = await modern(server)('resources/list');
    ids = later;
    expect(urisOf(await modern(server)('resources/list', { cursor }))).toEqual(
      [...expected].map((id) => `x://${id}`),
    );
  });

  test('work on a replica with another history', async () => {
    const { nextCursor: cursor } = await modern(withFixed('abcd'))('resources/list');
    const replica = withFixed('zyabcd');
    replica.removeResource('x://z');
    expect(urisOf(await modern(replica)('resources/list', { cursor }))).toEqual(['x://c', 'x://d']);
  });

  test('of format 1 stay readable', async () => {
    const server = withFixed('abc').resource('db://{id}', { ...plain, list: rows(9) });
    const list = async (...fields) =>
      urisOf(await modern(server)('resources/list', { cursor: btoa(JSON.stringify(fields)) }));
    expect(await list(1, 'resources', 'x://a', 0)).toEqual(['x://b', 'x://c']);
    expect(await list(1, 'resources', 'db://{id}', 0, '7')).toEqual(['db://7', 'db://8']);
    expect(await list(1, 'resources', 'db://{id}', 0, '7', 1, 'db://7')).toEqual(['db://8']);
  });

  test.each([
    'nonsense',
    btoa('{}'),
    btoa('[2,"resources","x://a",0]'),
    btoa('[1,"tools","x://a",0]'),
    btoa('[1,"resources","x://a",0,-1]'),
    btoa('[1,"resources","x://none",0]'),
    7,
  ])('%j is refused', async (cursor) => {
    await expect(modern(withFixed('abc'))('resources/list', { cursor })).rejects.toMatchObject({
      code: -32602,
    });
  });

  test.each([null, ''])('%j asks for the first page', async (cursor) => {
    expect(urisOf(await modern(withFixed('abc'))('resources/list', { cursor }))).toEqual([
      'x://a',
      'x://b',
    ]);
  });

  test('say nothing of hidden resources', async () => {
    const server = withFixed('a').resource('x://hidden', { ...plain, allow: isAdmin });
    server.resource('x://b', plain).resource('x://c', plain);
    expect(await pages(modern(server))).toEqual(await pages(modern(withFixed('abc'))));

    const { nextCursor: cursor } = await modern(server, ada)('resources/list');
    await expect(modern(server)('resources/list', { cursor })).rejects.toMatchObject({
      code: -32602,
    });
  });
});
