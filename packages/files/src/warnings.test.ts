import { describe, expect, test } from 'vitest';
import { serve } from './folder.fixture.ts';

const messagesOf = (errors) => errors.map(({ message }) => message);
const REPOSITORY = { '../.git/HEAD': '', 'key.pem': '', 'other.pem': '', a: '' };

describe('the default gitignore', () => {
  test.each([
    ['a .gitignore above', { '../.gitignore': '*.pem' }],
    ['the exclude file', { '../.git/info/exclude': 'key.pem' }],
    ['a rule for the whole folder', { '../.gitignore': 'root/' }],
  ])('serves what %s ignores, and reports it once', async (_name, rules) => {
    const { read, names, errors } = serve({ ...REPOSITORY, ...rules });
    await read('key.pem');
    expect(await names()).toEqual(['a', 'key.pem', 'other.pem']);
    expect(messagesOf(errors)).toEqual([
      expect.stringMatching(/^Git ignores ".*key\.pem".*gitignore: 'repository'/),
    ]);
  });

  test.each([
    ['hidden anyway', {}, { exclude: ['*.pem'] }],
    ['brought back by an inner rule', { '.gitignore': '!*.pem' }, {}],
    ['served with gitignore: false', {}, { gitignore: false }],
  ])('is silent about a file that is %s', async (_name, files, options) => {
    const { names, errors } = serve({ ...REPOSITORY, '../.gitignore': '*.pem', ...files }, options);
    expect(await names()).toContain('a');
    expect(errors).toEqual([]);
  });
});

test("gitignore: 'repository' says why a folder that Git ignores is empty", async () => {
  const files = { ...REPOSITORY, '../.gitignore': 'root' };
  const { names, errors } = serve(files, { gitignore: 'repository' });
  expect(await names()).toEqual([]);
  expect(messagesOf(errors)).toEqual([expect.stringContaining('Git ignores all of')]);
});

test('a mistyped glob is reported at registration, and hides what it means', async () => {
  const { names, errors } = serve(REPOSITORY, { exclude: ['*.key;*.pem'] });
  expect(messagesOf(errors)).toEqual([
    'The glob "*.key;*.pem" in exclude looks mistyped. It is also taken as "*.key" and "*.pem": write that instead.',
  ]);
  expect(await names()).toEqual(['a']);
});
