import { expect, test } from 'vitest';
import { modern, pages, serve } from '../../server.fixture.ts';

const IDS = ['a', ...Array.from({ length: 150 }, (_, n) => `secret${n}`), 'y', 'z'];
const decoded = (cursor) => Buffer.from(cursor.replace(/^2\./, ''), 'base64').toString('latin1');

/** Sources whose cursor is an id. */
const SOURCES = {
  'gives hidden rows': ({ cursor, limit }) => rowsAfter(cursor, limit),
  'gives more than was asked for': ({ cursor }) => rowsAfter(cursor, 151),
  'names the next row': ({ cursor = 'a', limit }) => {
    const ids = IDS.slice(IDS.indexOf(cursor));
    return {
      resources: ids.slice(0, limit).map((id) => ({ params: { id } })),
      nextCursor: ids[limit],
    };
  },
  'skips hidden rows': async ({ cursor, limit, allows }) => {
    const { resources, nextCursor } = rowsAfter(cursor, limit);
    const verdicts = await Promise.all(resources.map(({ params }) => allows(params)));
    return { resources: resources.filter((_, index) => verdicts[index]), nextCursor };
  },
};

function rowsAfter(cursor, count) {
  const ids = IDS.slice(IDS.indexOf(cursor) + 1).slice(0, count);
  const nextCursor = ids.at(-1) === 'z' ? undefined : ids.at(-1);
  return { resources: ids.map((id) => ({ params: { id } })), nextCursor };
}

function setUp(list, options = {}) {
  const { server } = serve({ pageSize: 1, ...options });
  const allowInstance = ({ params }) => !params.id.startsWith('secret');
  return modern(server.resource('x://{id}', { name: 'X', read: () => '', list, allowInstance }));
}

test.each(Object.entries(SOURCES))(
  'no cursor names a hidden row of a source that %s',
  async (_, list) => {
    const all = await pages(setUp(list));
    const cursors = all.flatMap(({ nextCursor }) => nextCursor ?? []);
    expect(all.flatMap(({ resources }) => resources.map(({ uri }) => uri))).toEqual([
      'x://a',
      'x://y',
      'x://z',
    ]);
    expect(cursors.map(decoded).join()).not.toContain('secret');
    expect(cursors.some((cursor) => cursor.startsWith('2.'))).toBe(true);
  },
);

test('a sealed cursor opens under any of the secrets, and others stay in format 1', async () => {
  const list = SOURCES['gives hidden rows'];
  const [plain, sealed] = await pages(setUp(list, { stateSecret: 'old' }));
  expect(JSON.parse(decoded(plain.nextCursor))).toEqual([1, 'resources', 'x://{id}', 0, 'a']);
  const open = (stateSecret, cursor = sealed.nextCursor, method = 'resources/list') =>
    setUp(list, { stateSecret })(method, { cursor }).then(
      ({ resources }) => resources[0].uri,
      ({ code }) => code,
    );
  expect(await open(['new', 'old'])).toBe('x://y');
  expect(await open('new')).toBe(-32602);
  expect(await open('old', sealed.nextCursor, 'resources/templates/list')).toBe(-32602);
  for (const cursor of ['2.', '2.!', sealed.nextCursor.slice(0, -4)])
    expect(await open('old', cursor)).toBe(-32602);
});
