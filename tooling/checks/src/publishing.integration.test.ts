import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, describe, expect, test } from 'vitest';
import { filesUnder, LIBRARIES, PUBLISHED, ROOT } from './workspace.ts';

const scratch = mkdtempSync(join(tmpdir(), 'publishing-'));
afterAll(() => rmSync(scratch, { recursive: true }));

/** Gives a command's output, and fails with it unless the command succeeds. */
async function run(command, args, cwd = join(import.meta.dirname, '..')) {
  const {
    stdout,
    stderr,
    code = 0,
  } = await promisify(execFile)(command, args, { cwd }).catch((error) => error);
  expect(code, stdout + stderr).toBe(0);
  return stdout + stderr;
}

describe.each(PUBLISHED)('$name', (published) => {
  test('packs whole, passes publint and are-the-types-wrong, and would publish', async () => {
    const tarball = join(scratch, `${published.name.replace('/', '-')}.tgz`);
    await run('pnpm', ['pack', '--out', tarball], published.folder);

    const files = (await run('tar', ['-tzf', tarball])).split('\n');
    expect(files).toEqual(
      expect.arrayContaining([
        'package/README.md',
        'package/LICENSE',
        expect.stringMatching(/\.js\.map$/),
      ]),
    );
    await run('pnpm', ['exec', 'publint', 'run', '--strict', tarball]);
    if (LIBRARIES.includes(published))
      await run('pnpm', ['exec', 'attw', '--profile', 'esm-only', tarball]);
    // Offline, so that the test also passes for a version that is already out.
    const dryRun = await run(
      'npm',
      ['publish', '--dry-run', '--offline', '--force', tarball],
      scratch,
    );
    expect(dryRun).toContain(`+ ${published.name}@${published.manifest.version}`);
  });
});

test('changeset version moves every package together', async () => {
  const copy = join(scratch, 'workspace');
  for (const file of [
    ...filesUnder(ROOT, /^(package\.json|pnpm-workspace\.yaml)$/),
    join(ROOT, '.changeset/config.json'),
  ]) {
    cpSync(file, join(copy, relative(ROOT, file)));
  }
  writeFileSync(
    join(copy, '.changeset/trial.md'),
    "---\n'@mcp-resources/server': minor\n---\n\nA trial.\n",
  );
  await run(join(ROOT, 'node_modules/.bin/changeset'), ['version'], copy);

  const read = (folder, file) => readFileSync(join(copy, relative(ROOT, folder), file), 'utf8');
  const [major, minor] = PUBLISHED[0].manifest.version.split('.');
  const versions = PUBLISHED.map(({ folder }) => JSON.parse(read(folder, 'package.json')).version);
  expect(new Set(versions)).toEqual(new Set([`${major}.${Number(minor) + 1}.0`]));
  expect(read(join(ROOT, 'packages/server'), 'CHANGELOG.md')).toContain('A trial.');
});
