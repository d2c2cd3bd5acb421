import { expect, test } from 'vitest';
import { callTool, connectOverStdio, makeFolder, run } from './command.fixture.ts';

// A quick look at the built command. The files named *.integration.test.ts have the rest.

test('with no flag, a model searches a folder and reads a part, and sees no key', async () => {
  const client = await connectOverStdio(makeFolder({ 'a.md': 'one\ngate\n', id_rsa: 'gate' }));
  expect(await callTool(client, 'search_resources', { query: 'gate' })).toBe(
    'file:///a.md:2: gate',
  );
  expect(await callTool(client, 'read_resource', { uri: 'file:///a.md', startLine: 2 })).toBe(
    'gate\n',
  );
});

test('a mistake is one line, and code 2', () => {
  const stderr = expect.stringMatching(/^error: .*Did you mean --exclude.*\n$/);
  expect(run(['serve', '.', '--exlude', 'a'])).toEqual({ status: 2, stdout: '', stderr });
});
