import { describe, expect, test } from 'vitest';
import { link, makeFolder, serve, serveRoots, skillMd, skillsAt } from './skills.fixture.ts';

const INSTALLED = {
  ...skillsAt('own', '../store/pdf', '../pack/one', '.agents/hidden'),
  '../store/pdf/notes.md': 'needle',
  '../store/pdf/draft.md': 'needle',
  '../store/pdf/prod.env': 'needle',
  '../store/pdf/out.md': link('../secret.md'),
  '../store/pdf/in.md': link('notes.md'),
  '../store/secret.md': 'needle',
  '../pack/README.md': 'needle',
  'acme/pdf': link('../../store/pdf'),
  hidden: link('.agents/hidden'),
  pack: link('../pack'),
};

describe('a skill that is linked into the folder', () => {
  test('is served at the link, under the same rules, and nothing beside it is', async () => {
    const served = await serve(INSTALLED, { exclude: ['acme/pdf/draft.md', '.agents/other'] });
    expect(await served.skills()).toEqual(['acme/pdf', 'hidden', 'own', 'pack/one']);
    expect(await served.manifest('acme/pdf')).toEqual(
      ['SKILL.md', 'in.md', 'notes.md'].map((name) => `acme/pdf/${name}`),
    );
    for (const prefix of ['skill://', 'skill://acme/pdf/n']) {
      const found = await served.tool('search_resources', { query: 'needle', prefix });
      expect(found.match(/skill:\S+/g)).toEqual(['skill://acme/pdf/notes.md:1:']);
    }
    for (const path of ['acme/pdf/out.md', 'acme/pdf/draft.md', 'pack/README.md']) {
      await expect(served.read(path)).rejects.toThrow('not found');
    }
  });

  test('is hidden by exclude and allow, at its link or where it leads', async () => {
    const allow = ({ path }) => !path.startsWith('pack/');
    const served = await serve(INSTALLED, { exclude: ['pdf', '.agents'], allow });
    expect(await served.resources()).toEqual(['own/SKILL.md']);
  });

  test('is served once if it leads into another root', async () => {
    const { root, at } = makeFolder({
      ...skillsAt('own', '../store/pdf'),
      pdf: link('../store/pdf'),
    });
    const served = await serveRoots([root, at('../store')]);
    expect([await served.skills(), served.errors]).toEqual([['own', 'pdf'], []]);
  });

  test('is watched, also when it comes later and when it goes', async () => {
    const served = await serve({ ...skillsAt('own', '../store/pdf') });
    const listener = await served.listen(['pdf/SKILL.md', 'pdf/later.md']);
    served.write('pdf', link('../store/pdf'));
    await listener.hears('list', 'pdf/SKILL.md');
    served.write('../store/pdf/SKILL.md', skillMd('pdf', '', 'Edited'));
    await listener.hears('list', 'pdf/SKILL.md');
    served.write('../store/pdf/later.md', '');
    await listener.hears('list', 'pdf/later.md');
    served.remove('pdf');
    await listener.hears('list', 'pdf/SKILL.md', 'pdf/later.md');
    expect(await served.skills()).toEqual(['own']);
  });
});

describe('what is skipped', () => {
  const IN_REPOSITORY = { '../.git/HEAD': '', '../.gitignore': 'local*' };

  test.each([
    ['.system is skipped: its name starts with a dot', skillsAt('.system/a')],
    ['local is skipped: Git ignores it', { ...IN_REPOSITORY, ...skillsAt('local') }],
    ['gone is skipped: it is a link that leads nowhere', { gone: link('../none') }],
    ['far is skipped: it is a link', { ...skillsAt('../far/a/b'), far: link('../far') }],
    ['SKILL.md is skipped: it is a link', { '../a.md': '', 'a/SKILL.md': link('../../a.md') }],
    ['skill.md must be named SKILL.md', { 'a/skill.md': skillMd('a') }],
  ])('is reported: %s', async (message, files) => {
    const served = await serve({ ...files, ...skillsAt('own') });
    expect(await served.resources()).toEqual(['own/SKILL.md']);
    expect(served.errors).toEqual([expect.stringContaining(message)]);
  });

  test('is not reported if it holds no skill, is excluded or is revealed', async () => {
    const files = {
      ...skillsAt('.system/a', 'drafts/b'),
      '.github/ci.yml': '',
      '../notes/a': '',
      notes: link('../notes'),
    };
    const served = await serve(files, { exclude: ['drafts'], reveal: ['.system'] });
    expect([await served.skills(), served.errors]).toEqual([['.system/a'], []]);
  });

  test('includes the files that the repository ignores', async () => {
    const served = await serve({ ...IN_REPOSITORY, ...skillsAt('a'), 'a/local.json': '' });
    expect(await served.manifest('a')).toEqual(['a/SKILL.md']);
  });

  test('a root with no skill is reported', async () => {
    const { errors, root } = await serve({ 'docs/README.md': '' });
    expect(errors).toEqual([expect.stringContaining(`No skill is served from ${root}.`)]);
  });
});
