import { createHash } from 'node:crypto';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { skills } from './index.ts';
import { link, makeFolder, serve, serveRoots, skillMd, skillsAt } from './skills.fixture.ts';

const INVALID = { code: -32602 };
const NOT_FOUND = { message: expect.stringMatching(/^Resource not found/) };

const FILES = {
  ...skillsAt('pdf', 'pdf/forms', 'acme/billing/refunds'),
  'pdf/scripts/fill.py': 'print("needle")',
  'pdf/empty/': '',
  'README.md': 'a needle outside any skill',
  'acme/notes/plan.md': 'another needle',
};

describe('the extension', () => {
  test('is advertised, with directory reads', async () => {
    const { request } = await serve({});
    expect((await request('server/discover')).capabilities).toMatchObject({
      resources: {},
      extensions: { 'io.modelcontextprotocol/skills': { directoryRead: true } },
    });
  });

  test('lists prefixed and nested skills, and a nested one is among its outer one’s files', async () => {
    const served = await serve(FILES);
    expect(await served.skills()).toEqual(['acme/billing/refunds', 'pdf', 'pdf/forms']);
    expect(await served.manifest('pdf')).toEqual([
      'pdf/SKILL.md',
      'pdf/forms/SKILL.md',
      'pdf/scripts/fill.py',
    ]);
    const text = skillMd('forms');
    const uri = 'skill://pdf/forms/SKILL.md';
    const digest = `sha256:${createHash('sha256').update(text).digest('hex')}`;
    expect(await served.get('pdf/forms')).toEqual({
      uri,
      frontmatter: { name: 'forms', description: 'About forms' },
      resources: [{ uri, digest, size: text.length }],
    });
    expect(served.errors).toEqual([]);
  });

  test.each([
    'skill://nothing/SKILL.md',
    'skill://pdf',
    'skill://pdf/SKILL.md/',
    'skill://pdf/scripts/fill.py',
    'skill://pdf/../pdf/SKILL.md',
    'skill://pdf//SKILL.md',
    'skill://%zz/SKILL.md',
    'skill://a%00/SKILL.md',
    'file://pdf/SKILL.md',
  ])('skills/get refuses %s', async (uri) => {
    const { request } = await serve(FILES);
    await expect(request('skills/get', { uri })).rejects.toMatchObject(INVALID);
  });

  test('reads every level as a directory, with only what leads to a skill', async () => {
    const { entries, request } = await serve(FILES);
    expect(await entries('')).toEqual(['acme', 'pdf']);
    expect(await entries('acme')).toEqual(['acme/billing']);
    expect(await entries('pdf/empty')).toEqual([]);
    const { resources } = await request('resources/directory/read', { uri: 'skill://pdf' });
    expect(resources.slice(0, 2)).toEqual([
      {
        uri: 'skill://pdf/SKILL.md',
        name: 'pdf',
        description: 'About pdf',
        mimeType: 'text/markdown',
        size: skillMd('pdf').length,
      },
      { uri: 'skill://pdf/empty', name: 'empty', mimeType: 'inode/directory' },
    ]);
    for (const path of ['pdf/SKILL.md', 'acme/notes', 'nothing', 'pdf/..']) {
      await expect(entries(path)).rejects.toMatchObject(INVALID);
    }
  });

  test('pages through each skill once, even when the one at the cursor has gone', async () => {
    const inner = Array.from({ length: 120 }, (_, index) => `a/s${String(index).padStart(3, '0')}`);
    const paths = ['a', ...inner, 'a-b'];
    const served = await serve(skillsAt(...paths));
    expect(await served.skills()).toEqual(paths);
    const { skills: first, nextCursor: cursor } = await served.request('skills/list');
    expect(first).toHaveLength(100);
    served.remove(paths[99]);
    expect((await served.request('skills/list', { cursor })).skills).toHaveLength(22);
    await expect(served.request('skills/list', { cursor: 'x' })).rejects.toMatchObject(INVALID);
  });

  test('gives cache hints with each method', async () => {
    const plain = await serve(FILES);
    const cached = await serve(FILES, { cache: { ttlMs: 5000, scope: 'public' } });
    for (const [method, uri] of [
      ['skills/list'],
      ['skills/get', 'skill://pdf/SKILL.md'],
      ['resources/directory/read', 'skill://pdf'],
      ['resources/read', 'skill://pdf/SKILL.md'],
    ]) {
      expect(await plain.request(method, { uri })).toMatchObject({
        ttlMs: 0,
        cacheScope: 'private',
      });
      expect(await cached.request(method, { uri })).toMatchObject({
        ttlMs: 5000,
        cacheScope: 'public',
      });
    }
  });
});

describe('without the extension', () => {
  test('the files of skills are resources, each listed once, and nothing else is', async () => {
    const { resources, read, complete } = await serve(FILES, {}, { pageSize: 1 });
    expect(await resources()).toEqual([
      'acme/billing/refunds/SKILL.md',
      'pdf/SKILL.md',
      'pdf/forms/SKILL.md',
      'pdf/scripts/fill.py',
    ]);
    expect(await read('pdf/scripts/fill.py')).toMatchObject({ mimeType: 'text/x-python' });
    expect(JSON.parse((await read('pdf/scripts')).text)).toMatchObject([{ name: 'fill.py' }]);
    await expect(read('README.md')).rejects.toMatchObject(NOT_FOUND);
    await expect(read('acme/notes/plan.md')).rejects.toMatchObject(NOT_FOUND);
    expect(await complete('')).toEqual(['acme/', 'pdf/']);
    expect(await complete('pdf/s')).toEqual(['pdf/SKILL.md', 'pdf/scripts/']);
  });

  test('the model’s tools find and read them', async () => {
    const { tool } = await serve(FILES);
    const found = await tool('search_resources', { query: 'needle' });
    expect(found.match(/skill:\S+/g)).toEqual(['skill://pdf/scripts/fill.py:1:']);
    expect(await tool('read_resource', { uri: 'skill://pdf/SKILL.md' })).toContain('How to pdf.');
    const listed = await tool('list_resources', { prefix: 'skill://acme/b' });
    expect(listed).toContain('About refunds');
    expect(listed).not.toContain('About pdf');
  });
});

test('a model gets each skill by its description, and a folder as its tree', async () => {
  const { tool } = await serve({ ...skillsAt('pdf', 'xlsx'), 'pdf/scripts/fill.py': '' });
  expect(await tool('list_resources', { depth: 1 })).toMatch(
    /pdf\/.*About pdf\n.*xlsx.*About xlsx/,
  );
  expect(await tool('read_resource', { uri: 'skill://pdf' })).toMatch(
    /SKILL\.md - About pdf\n\s*scripts\/fill\.py$/,
  );
});

test('skills refuse to be mounted under redact', async () => {
  const { server, module } = await serve(skillsAt('pdf'));
  await server.unmount(module);
  expect(() => server.mount(module, { redact: (text) => text })).toThrow('use the allow option');
});

describe('roots', () => {
  test('one that is itself a skill stands under its name', async () => {
    const files = { 'SKILL.md': skillMd('solo'), 'a.md': 'needle', ...skillsAt('inner') };
    const folder = makeFolder(files, 'solo');
    const served = await serveRoots(pathToFileURL(folder.root));
    expect(await served.skills()).toEqual(['solo', 'solo/inner']);
    expect(await served.entries('')).toEqual(['solo']);
    expect((await served.read('solo/a.md')).text).toBe('needle');
    expect(
      await served.tool('search_resources', { query: 'needle', prefix: 'skill://solo/' }),
    ).toContain('skill://solo/a.md:1:');
    const listener = await served.listen(['solo/a.md']);
    folder.write('a.md', 'edited');
    expect(await listener.hears('list', 'solo/a.md')).toEqual(['list', 'solo/a.md']);
  });

  test('several share prefixes, and of two skills at one path the first is served', async () => {
    const one = makeFolder(skillsAt('acme/b', 'same'));
    const two = makeFolder({ ...skillsAt('acme/a', 'same'), 'same/extra.md': 'needle' });
    const served = await serveRoots([one.root, two.root]);
    expect(await served.skills()).toEqual(['acme/a', 'acme/b', 'same']);
    expect(await served.entries('acme')).toEqual(['acme/a', 'acme/b']);
    expect(await served.manifest('same')).toEqual(['same/SKILL.md']);
    await expect(served.read('same/extra.md')).rejects.toMatchObject(NOT_FOUND);
    expect(await served.tool('search_resources', { query: 'needle' })).not.toContain('skill://');
    expect(served.errors).toEqual([expect.stringContaining(`${two.at('same')} is left out`)]);
  });

  test('hidden files and links out of the root are in no manifest, and links inside it are', async () => {
    const served = await serve(
      {
        ...skillsAt('pdf', '.hidden', 'drafts/new', '../outside'),
        '.gitignore': '*.pyc',
        'shared/style.md': 'style',
        'pdf/.env': 'secret',
        'pdf/a.pyc': 'compiled',
        'pdf/out.md': link('../../outside/SKILL.md'),
        'pdf/env.md': link('.env'),
        'pdf/loop': link('.'),
        'pdf/up': link('..'),
        'pdf/refs': link('../shared'),
        'pdf/outside': link('../../outside'),
      },
      { exclude: ['drafts'] },
    );
    expect(await served.skills()).toEqual(['pdf']);
    expect(await served.manifest('pdf')).toEqual(['pdf/SKILL.md', 'pdf/refs/style.md']);
    expect((await served.read('pdf/refs/style.md')).text).toBe('style');
    for (const name of [
      '.env',
      'a.pyc',
      'out.md',
      'outside/SKILL.md',
      'env.md',
      'loop/SKILL.md',
      'up/shared/style.md',
    ]) {
      await expect(served.read(`pdf/${name}`)).rejects.toMatchObject(NOT_FOUND);
    }
  });

  test('wrong arguments are refused', async () => {
    const { root, at } = makeFolder();
    const allow = () => true;
    await expect(skills(at('nothing'))).rejects.toThrow('there is no such folder');
    await expect(skills([])).rejects.toThrow('at least one folder');
    await expect(skills(undefined)).rejects.toThrow('Name the folder');
    await expect(skills(root, { alow: allow })).rejects.toThrow('Unknown option alow');
    await expect(skills(root, { allow: true })).rejects.toThrow('allow must be a function');
    await expect(skills(root, { allow, cache: { scope: 'public' } })).rejects.toThrow('public');
  });
});
