import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { makeProject, REPOSITORY, readThrough, run, stdio, TEXT } from './project.fixture.ts';

const project = makeProject();
const { root, command } = project;
afterAll(project.remove);

// This installs and builds a clone of the last commit, so it is slow and sees no uncommitted work.
beforeAll(async () => {
  const head = await run(REPOSITORY, 'git', 'rev-parse', 'HEAD');
  await project.install(`git+${pathToFileURL(REPOSITORY).href.replace(/\/$/, '')}#${head}`);
}, 900_000);

test('the command from Git serves a folder over stdio', async () => {
  expect(await readThrough(stdio(root, command, 'serve', 'docs'))).toBe(TEXT);
});

test('and over HTTP', async () => {
  const child = spawn(command, ['serve', 'docs', '--http', '0'], { cwd: root });
  onTestFinished(() => child.kill());
  const [line] = await once(createInterface(child.stderr), 'line');
  expect(line).toMatch(/^Serving at/);
  const url = new URL(/http:\S+/.exec(line)[0]);
  expect(await readThrough(new StreamableHTTPClientTransport(url))).toBe(TEXT);
});

test('and its Redis client gets as far as dialling', async () => {
  const socket = join(root, 'redis.sock');
  await expect(run(root, command, 'serve', 'docs', '--redis', `unix://${socket}`)).rejects.toThrow(
    /^error: .*ENOENT/m,
  );
});
