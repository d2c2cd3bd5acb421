import { createHash } from 'node:crypto';
import { utimesSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { link, serve, skillMd, skillsAt } from './skills.fixture.ts';

vi.mock('node:crypto', { spy: true });

test('digests are made again only for what changed, even where its size and time are the same', async () => {
  const served = await serve({ ...skillsAt('a', 'b'), 'a/notes.md': 'one' });
  const stamp = () => utimesSync(served.at('a/notes.md'), 1000, 1000);
  const digestsMade = async () => {
    createHash.mockClear();
    await served.skills();
    return createHash.mock.calls.length;
  };
  stamp();
  // A file that was written this instant is not trusted to stay the same.
  await expect.poll(digestsMade, { timeout: 4000 }).toBe(0);
  const before = await served.get('a');

  served.write('a/notes.md', 'two');
  stamp();
  expect(await digestsMade()).toBe(1);
  const { resources } = await served.get('a');
  expect(resources[0]).toEqual(before.resources[0]);
  expect(resources[1].digest).not.toBe(before.resources[1].digest);
});

test('subscribers and list listeners hear of an edit, a new skill and one that goes', async () => {
  const served = await serve({ ...skillsAt('a'), 'a/notes.md': 'one' });
  const listener = await served.listen(['a/notes.md', 'a/SKILL.md', 'b/SKILL.md']);
  served.write('a/notes.md', 'two');
  expect(await listener.hears('list', 'a/notes.md')).toEqual(['a/notes.md', 'list']);
  served.write('b/SKILL.md', skillMd('b'));
  await listener.hears('list', 'b/SKILL.md');
  expect(await served.skills()).toEqual(['a', 'b']);
  served.remove('a');
  await listener.hears('list', 'a/notes.md', 'a/SKILL.md');
  expect(await served.skills()).toEqual(['b']);
});

test('a file outside any skill is told of only through a skill’s link to it', async () => {
  const served = await serve({
    ...skillsAt('a'),
    'style.md': 'one',
    'a/style.md': link('../style.md'),
  });
  const listener = await served.listen(['style.md', 'a/style.md']);
  served.write('style.md', 'two');
  expect(await listener.hears('list', 'a/style.md')).toEqual(['a/style.md', 'list']);
});

test('an edit in the last of many folders is heard at once, and one that breaks a skill is reported', async () => {
  const served = await serve(skillsAt(...Array.from({ length: 60 }, (_, i) => `s${i + 10}`)));
  const listener = await served.listen();
  served.write('s69/SKILL.md', '# Broken');
  await listener.hears('list');
  expect(served.errors).toEqual([expect.stringContaining('s69 is left out')]);
});

test('unmounting ends the watches and the extension', async () => {
  const { server, module, listen, request } = await serve(skillsAt('a'));
  await listen(['a/SKILL.md']);
  expect(server.status().watches).toBe(2);
  await server.unmount(module);
  expect(server.status().watches).toBe(0);
  await expect(request('skills/list')).rejects.toMatchObject({ code: -32601 });
});
