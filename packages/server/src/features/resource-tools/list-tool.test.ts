import { expect, test } from 'vitest';
import { pack } from '../../base/base64.ts';
import { modern } from '../../server.fixture.ts';
import { forModel } from './model.fixture.ts';

function rows(tools, count, options?) {
  const model = forModel(tools, options);
  const ids = Array.from({ length: count }, (_, n) => `é ${n}`);
  const list = () => ids.map((id) => ({ params: { id }, description: 'd'.repeat(50) }));
  for (const name of 'ab') model.server.resource(`${name}://{+id}`, { name, list, read: () => '' });
  const pages = async (input) => {
    const page = await model.first('list_resources', input);
    const cursor = JSON.parse(page).nextCursor;
    return [page, ...(cursor ? await pages({ cursor }) : [])];
  };
  const uris = async (input) =>
    (await pages(input)).flatMap((page) => JSON.parse(page).resources.map(({ uri }) => uri));
  return { ...model, ids, pages, uris };
}

test('pages fit the budget, and give everything once', async () => {
  const { uris, ids } = rows({ maxChars: 1000 }, 40, { pageSize: 25 });
  expect(await uris({})).toEqual(
    ['a', 'b'].flatMap((name) => ids.map((id) => `${name}://${encodeURI(id)}`)),
  );
});

test('an entry whose URI fills a page is named, and the rest follow', async () => {
  const { pages, ids } = rows({ maxChars: 1000 }, 2);
  ids.splice(1, 0, 'x'.repeat(2000));
  const all = await pages({ prefix: 'a://' });
  expect(Math.max(...all.map(({ length }) => length))).toBeLessThanOrEqual(1000);
  expect(all.flatMap((page) => JSON.parse(page).resources)).toMatchObject([
    { uri: 'a://%C3%A9%200' },
    { name: 'a', leftOut: 'This entry is too long to list.' },
    { uri: 'a://%C3%A9%201' },
  ]);
});

test('so do those of `true`', async () => {
  const lengths = (await rows(true, 400).pages({})).map(({ length }) => length);
  expect(lengths).toHaveLength(3);
  expect(Math.max(...lengths)).toBeLessThanOrEqual(30_000);
});

test.each(['b://é 1', 'b://%C3%A9%201', 'b://e\u0301 1'])(
  'the prefix %s holds on every page',
  async (prefix) => {
    const uris = await rows({ maxChars: 1000 }, 200, { pageSize: 30 }).uris({ prefix });
    expect(uris).toHaveLength(111);
    for (const uri of uris) expect(uri).toMatch(/^b:\/\/%C3%A9%201/);
  },
);

test('a path as the prefix is answered with the URI that it may mean', async () => {
  expect(await rows({}, 1).first('list_resources', { prefix: 'src/' })).toContain(
    'Did you mean a://src/ or b://src/?',
  );
});

test('a row that goes between pages makes no gap', async () => {
  const { first, ids } = rows({ maxChars: 1000 }, 40);
  const { resources, nextCursor } = JSON.parse(await first('list_resources', {}));
  const next = ids[resources.length];
  ids.shift();
  const page = JSON.parse(await first('list_resources', { cursor: nextCursor }));
  expect(page.resources[0].uri).toBe(`a://${encodeURI(next)}`);
});

test('a description that would fill a page is cut', async () => {
  const { server, first } = forModel({ maxChars: 1000 });
  server.resource('x://a', { name: 'A', description: 'd'.repeat(5000), read: () => '' });
  expect(JSON.parse(await first('list_resources', {})).resources[0].description).toMatch(/^d+…$/);
});

test('a cursor of format 1 still opens', async () => {
  const { server, first } = rows({}, 2, { pageSize: 3 });
  const cursor = pack([1, (await modern(server)('resources/list')).nextCursor, null]);
  expect(JSON.parse(await first('list_resources', { cursor })).resources).toMatchObject([
    { uri: 'b://%C3%A9%201' },
  ]);
});
