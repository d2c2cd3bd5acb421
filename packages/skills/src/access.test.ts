import { describe, expect, test } from 'vitest';
import { link, serve, skillMd, skillsAt } from './skills.fixture.ts';

const STAFF_ONLY = 'metadata:\n  audience: staff\n';
const allow = ({ auth, frontmatter }) =>
  frontmatter.metadata?.audience !== 'staff' || auth?.subject === 'staff';

const OPEN = { ...skillsAt('open', 'zoo'), 'open/notes.md': 'needle' };
const CLOSED = {
  'hr/pay/SKILL.md': skillMd('pay', STAFF_ONLY),
  'hr/pay/rates.md': 'needle',
  'hr/pay/bonus/SKILL.md': skillMd('bonus'),
  'open/inner/SKILL.md': skillMd('inner', STAFF_ONLY),
  'open/inner/keys.md': 'needle',
  'open/rates.md': link('../hr/pay/rates.md'),
  'open/pay': link('../hr/pay'),
};
const PATHS = ['', 'hr', 'hr/', 'hr/pay', 'hr/pay/none', 'open', 'open/', 'open/inner', 'open/none']
  .concat('open/pay/SKILL.md', 'open/pay/rates.md', 'open/pay/bonus/SKILL.md')
  .concat(Object.keys({ ...OPEN, ...CLOSED }));

/** The answer to everything that a client can ask, cursors and errors included. */
async function everything(client) {
  const answers = {
    skills: await client.pages('skills/list'),
    resources: await client.pages('resources/list'),
    listed: await client.tool('list_resources', {}),
    subscribed: (await client.listen(PATHS)).accepted,
  };
  for (const query of ['needle', 'pay', 'About']) {
    answers[query] = await client.tool('search_resources', { query });
  }
  for (const path of PATHS) {
    const uri = `skill://${path}`;
    const asked = ['skills/get', 'resources/read', 'resources/directory/read'].map((method) =>
      client.request(method, { uri }).catch(({ code, message, data }) => ({ code, message, data })),
    );
    answers[uri] = await Promise.all([
      ...asked,
      client.complete(path),
      client.tool('read_resource', { uri }),
    ]);
  }
  return answers;
}

describe('a denied skill', () => {
  test('gives every answer that a server without it would', async () => {
    const full = await serve({ ...OPEN, ...CLOSED }, { allow }, { pageSize: 1 });
    const bare = await serve(OPEN, { allow }, { pageSize: 1 });
    const seen = await everything(full.as('guest'));
    expect(seen).toEqual(await everything(bare.as('guest')));
    expect(seen.needle).toContain('skill://open/notes.md');
    expect(seen.subscribed).toContain('open/notes.md');

    const staff = full.as('staff');
    expect(await staff.skills()).toEqual([
      'hr/pay',
      'hr/pay/bonus',
      'open',
      'open/inner',
      'open/pay',
      'zoo',
    ]);
    expect((await staff.read('open/rates.md')).text).toBe('needle');
    expect(full.errors).toEqual([]);
  });

  test('is in no link that a tool makes', async () => {
    const served = await serve({ ...OPEN, ...CLOSED }, { allow });
    served.server.tool('point', { call: (_, { link }) => link('skill://hr/pay/SKILL.md') });
    expect(await served.as('guest').tool('point', {})).toContain('not found');
    expect(await served.as('staff').tool('point', {})).not.toContain('not found');
  });

  test('changes, comes and goes with no word to those who are denied it', async () => {
    const served = await serve({ ...OPEN, ...CLOSED }, { allow });
    const guest = await served.as('guest').listen(['open/notes.md', 'open/inner/keys.md', 'open']);
    const staff = await served.as('staff').listen(['open/inner/keys.md']);
    served.write('open/inner/keys.md', 'edited');
    await staff.hears('list', 'open/inner/keys.md');
    served.write('new/SKILL.md', skillMd('new', STAFF_ONLY));
    await staff.hears('list');
    served.remove('open/inner');
    await staff.hears('list', 'open/inner/keys.md');
    expect(guest.heard).toEqual([]);

    served.write('open/notes.md', 'edited');
    expect(await guest.hears('list', 'open/notes.md')).toEqual(['list', 'open/notes.md']);
  });

  test('stays hidden from the skill around it while its frontmatter is broken', async () => {
    const served = await serve({ ...OPEN, ...CLOSED }, { allow });
    served.write('open/inner/SKILL.md', '---\nname: [');
    expect(await served.manifest('open')).toEqual(['open/SKILL.md', 'open/notes.md']);
    await expect(served.read('open/inner/keys.md')).rejects.toThrow('not found');
  });
});

test('one who loses a skill hears that the list changed, and no more of its files', async () => {
  const served = await serve(OPEN, { allow });
  const guest = await served.as('guest').listen(['open/SKILL.md']);
  const staff = await served.as('staff').listen(['open/SKILL.md']);
  served.write('open/SKILL.md', skillMd('open', STAFF_ONLY));
  await staff.hears('list', 'open/SKILL.md');
  expect(await guest.hears('list')).toEqual(['list']);
  served.remove('open');
  await staff.hears('list', 'open/SKILL.md');
  expect(guest.heard).toEqual([]);
});

test('the rule gets the caller and the skill, once for each skill of a list', async () => {
  const asked = [];
  const files = { ...skillsAt('acme/refunds'), 'acme/refunds/a.md': '' };
  const served = await serve(files, { allow: async (request) => asked.push(request) > 0 });
  await served.as('ana').skills();
  expect(asked).toEqual([
    {
      auth: { subject: 'ana', scopes: [] },
      name: 'refunds',
      path: 'acme/refunds',
      frontmatter: { name: 'refunds', description: 'About refunds' },
    },
  ]);
});

test('a rule that throws, or gives anything but true, denies', async () => {
  const served = await serve(skillsAt('a', 'b', 'c'), {
    allow({ name }) {
      if (name === 'a') throw new Error('The directory is away');
      return name === 'b' ? 'yes' : true;
    },
  });
  expect(await served.skills()).toEqual(['c']);
  expect(served.errors).toEqual(['The directory is away']);
});
