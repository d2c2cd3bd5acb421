import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { SKILL } from '../../../apps/cli/src/command.fixture.ts';

export const REPOSITORY = fileURLToPath(new URL('../../..', import.meta.url));
export const TEXT = 'Read from outside the checkout';

// What the test runner inherits from the workspace could stand in for something that is not packed.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) =>
      !/^(?:NODE_PATH|npm_(?:package|lifecycle|config_user_agent|execpath|command))/.test(name),
  ),
);
env.PATH = env.PATH.split(delimiter)
  .filter((folder) => !folder.startsWith(REPOSITORY) && isAbsolute(folder))
  .join(delimiter);

/** Runs a program, and gives its output. A failure quotes all of it. */
export async function run(cwd, program, ...args) {
  try {
    return (await promisify(execFile)(program, args, { cwd, env })).stdout.trim();
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

/** An empty npm project outside the checkout, with a file and a skill to serve. */
export function makeProject() {
  const root = mkdtempSync(join(tmpdir(), 'mcp-install-'));
  writeFileSync(join(root, 'package.json'), '{ "private": true, "type": "module" }');
  mkdirSync(join(root, 'docs'));
  writeFileSync(join(root, 'docs/a.md'), TEXT);
  mkdirSync(join(root, 'skills/refunds'), { recursive: true });
  writeFileSync(join(root, 'skills/refunds/SKILL.md'), SKILL);
  return {
    root,
    command: join(root, 'node_modules/.bin/mcp-resources'),
    install: (...specs) => run(root, 'npm', 'install', '--no-audit', '--no-fund', ...specs),
    remove: () => rmSync(root, { recursive: true, force: true }),
  };
}

/** Subscribes to the project's file and reads it, with the official client. */
export async function readThrough(transport) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(transport);
  try {
    await client.subscribeResource({ uri: 'file:///a.md' });
    return (await client.readResource({ uri: 'file:///a.md' })).contents[0].text;
  } finally {
    await client.close();
  }
}

export const stdio = (cwd, command, ...args) => new StdioClientTransport({ cwd, command, args });
