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
  [
    'the value at line 3 needs quotes',
    withText('---\nname: bad\ndescription: Use when: asked\n---\n'),
  ],
  ['at line 4', withFields('argument-hint: [a] [b]')],
  ['metadata.team must be text', withFields('metadata:\n  team:\n    name: a')],
  ['quotes that close on a later line, as in line 4', withFields('note: "one\n  two"')],
  ['more than 512 files', { ...skillsAt('bad'), ...many(512, (i) => [`bad/${i}`, '']) }],
];

test.each(BROKEN)(
  'a skill is left out of skills/list, stays readable, and is reported once: %s',
  async (cause, files) => {
    const served = await serve({ ...files, ...skillsAt('good') });
    const reported = [...served.errors];
    expect(reported).toEqual([expect.stringContaining(`${served.at('bad')} is left out`)]);
    expect(reported[0]).toContain(cause);
    expect(await served.skills()).toEqual(['good']);
    expect(await served.resources()).toEqual([...Object.keys(files).sort(), 'good/SKILL.md']);
    expect(await served.entries('')).toEqual(['bad', 'good']);
    await expect(served.get('bad')).rejects.toMatchObject({ code: -32602 });
    expect(await served.tool('read_resource', { uri: 'skill://bad/SKILL.md', lines: 1 })).toMatch(
      /^(?:---|# Bad|\n)/,
    );
    expect(served.errors).toEqual(reported);
  },
);

test('links that multiply folders are not followed for long', async () => {
  const { errors } = await serve({
    ...skillsAt('bad'),
    'maze/30/': '',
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
  expect(await served.entries('bad')).toEqual(['bad/SKILL.md', 'bad/inner']);
});

test.each([
  ['description: Use when: a "b"\n  or: c\nargument-hint: [a] [b]', 'Use when: a "b" or: c'],
  ['description: "Plain"\nargument-hint: [a] [b]', 'Plain'],
  [`description: ${'x'.repeat(2000)}`, `${'x'.repeat(1023)}…`],
])('a faulty skill is listed with its name and description: %#', async (fields, description) => {
  const { request } = await serve(withText(`---\r\nname: My Skill\r\n${fields}\r\n---\r\n`));
  expect((await request('resources/list')).resources).toMatchObject([
    { uri: 'skill://bad/SKILL.md', name: 'My Skill', description },
  ]);
});

test('allow judges a faulty skill by its fields, and denies one whose fields would be a guess', async () => {
  const withHint = (name, more) => skillMd(name, `argument-hint: [a] [b]\n${more}\n`);
  const files = {
    'closed/SKILL.md': withHint('closed', 'audience: staff'),
    'guess/SKILL.md': withHint('guess', 'audience: "staff'),
    'open/SKILL.md': withHint('open', 'audience: all'),
  };
  const served = await serve(files, {
    allow: ({ frontmatter }) => frontmatter.audience !== 'staff',
  });
  expect(await served.resources()).toEqual(['open/SKILL.md']);
  expect(served.errors[1]).toContain('guess is left out, since allow cannot judge it');
});

test('a description that YAML cuts short is reported', async () => {
  const described = (name, text) => `---\nname: ${name}\ndescription: ${text}\n# note\n---\n`;
  const served = await serve({
    'cut/SKILL.md': described('cut', 'Post to #general'),
    'quoted/SKILL.md': described('quoted', '"Post to #general" # note'),
    'sharp/SKILL.md': described('sharp', 'Write C#'),
  });
  expect(await served.skills()).toEqual(['cut', 'quoted', 'sharp']);
  expect(served.errors).toEqual([expect.stringContaining('cut has its description cut short')]);
});

test('installed packages are no part of a skill', async () => {
  const packages = many(600, (i) => [`pdf/node_modules/a/${i}`, '']);
  const served = await serve({ ...skillsAt('pdf', 'node_modules/b'), ...packages });
  expect([await served.manifest('pdf'), served.errors]).toEqual([['pdf/SKILL.md'], []]);
});

test('a file past the limit is not read whole', async () => {
  const served = await serve({ ...skillsAt('big'), 'big/video': '' });
  truncateSync(served.at('big/video'), 2 ** 32);
  await expect(served.read('big/video')).rejects.toThrow('too large to read');
});

test.each([
  ['an empty line first', `\n${skillMd('bad')}`],
  ['spaces at the ends of lines', skillMd('bad').replaceAll('\n', '  \n')],
  ['CR', skillMd('bad').replaceAll('\n', '\r')],
])('a skill that is saved with %s keeps its description', async (_name, text) => {
  const { request, errors } = await serve(withText(text));
  expect((await request('resources/list')).resources).toMatchObject([{ description: 'About bad' }]);
  expect(errors).toEqual([expect.stringContaining('first line must be ---')]);
});
