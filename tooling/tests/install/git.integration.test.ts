import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { testCommand } from './command.fixture.ts';
import { makeProject, REPOSITORY, run } from './project.fixture.ts';

const project = makeProject();
const { root, command } = project;
afterAll(project.remove);

// This installs and builds a clone of the last commit, so it is slow and sees no uncommitted work.
beforeAll(async () => {
  const head = await run(REPOSITORY, 'git', 'rev-parse', 'HEAD');
  await project.install(`git+${pathToFileURL(REPOSITORY).href.replace(/\/$/, '')}#${head}`);
}, 900_000);

testCommand(project);

test('its Redis client gets as far as dialling', async () => {
  const socket = join(root, 'redis.sock');
  await expect(run(root, command, 'serve', 'docs', '--redis', `unix://${socket}`)).rejects.toThrow(
    /^error: .*ENOENT/m,
  );
});
