import { truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { link, makeFolder, serve, serveRoots, skillMd, skillsAt } from './skills.fixture.ts';

const withFields = (fields) => ({ 'bad/SKILL.md': skillMd('bad', `${fields}\n`) });
const withText = (text) => ({ 'bad/SKILL.md': text });
const many = (count, make) => Object.fromEntries(Array.from({ length: count }, (_, i) => make(i)));

const BROKEN = [
  ['has no frontmatter', withText('# Bad')],
  ['first line must be ---', withText(`\n${skillMd('bad')}`)],
  ['no closing line', withText('---\nname: bad\n')],
  ['must have a name and a description', withText('---\n---\n')],
  ['not saved as UTF-8', withText(Buffer.from(`\uFEFF${skillMd('bad')}`, 'utf16le'))],
  ['description must be text', withText('---\nname: bad\n---\n')],
  ['1 to 1024 characters', withText(`---\nname: bad\ndescription: ${'x'.repeat(1025)}\n---\n`)],
  ['name may hold only', withText(skillMd('Bad'))],
  [`its name is "other", but its folder's is "bad"`, withText(skillMd('other'))],
  ['at line 4', withFields('usage: when: ever')],
  ['must be unique', withFields('name: bad')],
  ['metadata.version must be text, so put it in quotes', withFields('metadata:\n  version: 1.0')],
  ['which JSON cannot', withFields('limit: .inf')],
  ['__proto__', withFields('__proto__: {}')],
  ['nests more than 32', withFields('self: &self [*self]')],
  ['more than 32768 characters', withFields(`long: ${'x'.repeat(40_000)}`)],
  ['skill.md must be named SKILL.md', { 'bad/skill.md': skillMd('bad') }],
  ['more than 512 files', { ...skillsAt('bad'), ...many(512, (i) => [`bad/${i}`, '']) }],
];

test.each(BROKEN)('a skill is left out, and reported once: %s', async (cause, files) => {
  const served = await serve({ ...files, ...skillsAt('good') });
  const reported = [...served.errors];
  expect(reported).toEqual([expect.stringContaining(`${served.at('bad')} is left out`)]);
  expect(reported[0]).toContain(cause);
  expect(await served.skills()).toEqual(['good']);
  expect(await served.resources()).toEqual(['good/SKILL.md']);
  expect(await served.entries('')).toEqual(['good']);
  await expect(served.get('bad')).rejects.toMatchObject({ code: -32602 });
  await expect(served.read('bad/SKILL.md')).rejects.toThrow('not found');
  expect(served.errors).toEqual(reported);
});

test('links that multiply folders are not followed for long', async () => {
  const { errors } = await serve({
    ...skillsAt('bad'),
    'bad/maze': link('../maze/0'),
    ...many(60, (i) => [`maze/${i >> 1}/${i % 2}`, link(`../${(i >> 1) + 1}`)]),
  });
  expect(errors).toEqual([expect.stringContaining('more than 1024 folders')]);
});

test('a skill at the limits is served, and one byte more is not', async () => {
  const folder = makeFolder({ ...skillsAt('full'), ...many(511, (i) => [`full/${i}`, '']) });
  const room = 16 * 1024 * 1024 - skillMd('full').length;
  truncateSync(folder.at('full/0'), room);
  const served = await serveRoots(folder.root);
  expect(await served.manifest('full')).toHaveLength(512);
  expect(Buffer.byteLength((await served.read('full/0')).blob, 'base64')).toBe(room);
  folder.write('full/1', 'x');
  expect(await served.skills()).toEqual([]);
  expect(served.errors).toEqual([expect.stringContaining('more than 16777216 bytes')]);
});

test('a skill is served again once mended, and reported again if it breaks again', async () => {
  const served = await serve(withText('# Bad'));
  served.write('bad/SKILL.md', skillMd('bad'));
  expect(await served.skills()).toEqual(['bad']);
  served.write('bad/SKILL.md', '# Bad');
  expect(await served.skills()).toEqual([]);
  expect(served.errors).toHaveLength(2);
});

test('a broken skill does not take the one around it, or inside it, along', async () => {
  const served = await serve({
    ...skillsAt('good', 'bad/inner'),
    'good/template/SKILL.md': '# Fill me in',
    'bad/SKILL.md': '# Bad',
  });
  expect(await served.skills()).toEqual(['bad/inner', 'good']);
  expect(await served.manifest('good')).toEqual(['good/SKILL.md', 'good/template/SKILL.md']);
  expect(await served.entries('bad')).toEqual(['bad/inner']);
});
