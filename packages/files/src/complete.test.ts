import { expect, test } from 'vitest';
import { serve } from './folder.fixture.ts';

test.each([
  ['', ['README.md', 'docs/', 'done.txt']],
  ['do', ['docs/', 'done.txt']],
  ['docs', ['docs/']],
  ['docs/', ['docs/api/', 'docs/Évian 1.md']],
  ['docs/api/i', ['docs/api/index.md']],
  ['read', ['README.md']],
  ['docs/ev', ['docs/Évian 1.md']],
  ['x', []],
  ['missing/', []],
  ['done.txt/', []],
])('%j completes to %j', async (typed, values) => {
  const files = { 'README.md': '', 'docs/api/index.md': '', 'docs/Évian 1.md': '', 'done.txt': '' };
  expect(await serve(files).complete(typed)).toEqual(values);
});
