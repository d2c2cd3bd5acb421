import { expect, test, vi } from 'vitest';
import { checkSearch } from '../index.ts';
import { serveTools } from '../tools.fixture.ts';

vi.mock('@vscode/ripgrep', () => ({ rgPath: '/no/such/rg' }));

test('a missing ripgrep is named by the check, and by a search', async () => {
  await expect(checkSearch()).rejects.toThrow(/ripgrep is missing.*Install @vscode\/ripgrep-/);
  expect((await serveTools({ a: 'tea' }).hits('tea'))[0]).toMatch(/ripgrep is missing/);
});
