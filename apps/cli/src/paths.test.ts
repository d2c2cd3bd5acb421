import { join } from 'node:path';
import { expect, test } from 'vitest';
import { callTool, connectOverStdio, makeFolder, request, run } from './command.fixture.ts';
import { parsePaths } from './paths.ts';

test('named folders are listed, read and searched under their names, with the same flags', async () => {
  const root = makeFolder({
    'repo/a.ts': 'gate',
    'repo/a.pem': 'gate',
    'log/a.ts': '\ngate',
    'log/b.pem': '',
  });
  const folders = [`code=${root}/repo`, `${'año'.normalize('NFD')}=${root}/log`];
  const client = await connectOverStdio(...folders, '--exclude', '*.pem');
  const uris = ['file:///code/a.ts', 'file:///a%C3%B1o/a.ts'];
  expect((await client.listResources()).resources.map(({ uri }) => uri)).toEqual(uris);
  expect((await client.readResource({ uri: uris[1] })).contents[0].text).toBe('\ngate');
  await expect(client.readResource({ uri: 'file:///code/../log/a.ts' })).rejects.toThrow(
    'path segment',
  );
  expect(await callTool(client, 'search_resources', { query: 'gate' })).toBe(
    `${uris[0]}:1: gate\n${uris[1]}:2: gate`,
  );
});

test('a single argument that is a path stays one, whatever it looks like', () => {
  const cwd = makeFolder({ 'day=1/a.md': '', '1/b.md': '' });
  const list = (folder) =>
    run(['serve', folder], { cwd, input: `${request('resources/list')}\n`, env: { HOME: cwd } })
      .stdout;
  expect(list('day=1')).toContain('"file:///a.md"');
  expect(list('week=~/1')).toContain('"file:///week/b.md"');
});

test.each([
  [['./repo', '/var/log/app/'], 'repo=./repo app=/var/log/app/'],
  [['a/docs', 'b/Docs', 'docs=c'], 'docs2=a/docs docs3=b/Docs docs=c'],
  [['/', "Ana's notes"], `files=/ ana-s-notes='Ana'\\''s notes'`],
  [['.github', join('x', 'a=b')], 'github=.github a-b=x/a=b'],
])('%j is told to type %s', (args, advice) => {
  expect(() => parsePaths(args)).toThrow(`a name: serve ${advice}`);
});
