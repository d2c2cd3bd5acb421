import { connectInMemory } from '@mcp-resources/server/testing';
import { expect, test } from 'vitest';
import { link, makeFolder, NOT_FOUND, serveDefinition, uriOf } from './folder.fixture.ts';
import { directory } from './index.ts';
import { serveTools } from './tools.fixture.ts';

const allowInstance = ({ params }) => !params.path.startsWith('alice/');
const FILES = {
  'alice/secret.txt': 'secret',
  'bob/folder': link('../alice'),
  'bob/link.txt': link('../alice/secret.txt'),
  'bob/mine': link('own'),
  'bob/own': 'own',
};

test.each([
  ['by the server', { allowInstance }],
  // As if each link had changed just after the server asked where it leads.
  ['again as it is followed', { allowInstance, realParams: undefined }],
])('where a link leads is judged %s', async (_, rules) => {
  const { read, part, names, entries, complete, hits } = serveTools(FILES, {}, { rules });
  for (const path of ['bob/link.txt', 'bob/folder', 'bob/folder/secret.txt']) {
    await expect(read(path)).rejects.toMatchObject(NOT_FOUND);
    expect(await part(path)).toMatch(/^Resource not found/);
  }
  expect((await read('bob/mine')).text).toBe('own');
  expect(await entries('bob')).toEqual(['mine', 'own']);
  for (const paths of [await names(), await complete('bob/')])
    expect(paths).toEqual(['bob/mine', 'bob/own']);
  expect(await complete('bob/folder/')).toEqual([]);
  expect(await hits('secret')).toEqual([]);
  expect(await hits('secret', { prefix: 'file:///bob/folder/' })).toEqual([]);
});

test('through a link, subscribing does not tell which hidden files exist', async () => {
  const { server } = serveDefinition({ ...directory(makeFolder(FILES).root), allowInstance });
  const client = connectInMemory(server);
  const acknowledged = new Promise((resolve) => Object.assign(client, { onmessage: resolve }));
  const paths = ['bob/folder/secret.txt', 'bob/folder/absent.txt', 'bob/folder/no/such', 'bob/new'];
  const notifications = { resourceSubscriptions: paths.map(uriOf) };
  client.request('subscriptions/listen', { notifications }).catch(() => {});
  expect((await acknowledged).params.notifications).toEqual({
    resourceSubscriptions: [uriOf('bob/new')],
  });
});

test('hidden files change no page and no cursor', async () => {
  const hidden = Object.fromEntries(Array.from({ length: 250 }, (_, n) => [`alice/${n}`, '']));
  const cursorsOf = async (files) => {
    const { page } = serveTools(files, {}, { rules: { allowInstance }, pageSize: 2 });
    const first = await page();
    return [first, await page(first.nextCursor)].map(({ resources, nextCursor }) => [
      resources.length,
      nextCursor,
    ]);
  };
  const shown = { a: '', b: '', c: '' };
  expect(await cursorsOf({ ...shown, ...hidden })).toEqual(await cursorsOf(shown));
});

test('a cursor that names a hidden file, as older ones could, still opens', async () => {
  const { page } = serveTools(FILES, {}, { rules: { allowInstance } });
  const cursor = btoa(JSON.stringify([1, 'resources', 'file:///{+path}', 0, '1:alice/secret.txt']));
  expect((await page(cursor)).resources).toMatchObject([{ name: 'bob/mine' }, { name: 'bob/own' }]);
});

test('room is reserved before a file is loaded, or a folder', async () => {
  const { root, write } = makeFolder({ 'd/a': 'x'.repeat(3000) });
  const files = directory(root);
  const reserved = [];
  const reserve = (bytes) => {
    write('d/a', `changed ${reserved.push(bytes)}`);
    write('d/new', '');
  };
  const { read, entries } = serveDefinition({
    ...files,
    read: (params, context) => files.read(params, { ...context, reserve }),
  });
  expect((await read('d/a')).text).toBe('changed 1');
  expect(await entries('d')).toEqual(['a', 'new']);
  expect(reserved).toEqual([4000, expect.toSatisfy((bytes) => bytes > 200)]);
});
