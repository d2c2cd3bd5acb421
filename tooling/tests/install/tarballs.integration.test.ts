import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { PUBLISHED } from '../../checks/src/workspace.ts';
import { makeProject, REPOSITORY, readThrough, run, stdio, TEXT } from './project.fixture.ts';

const PROGRAM = `
import { directory } from '@mcp-resources/files';
import { ErrorCode } from '@mcp-resources/protocol';
import { redisBackplane } from '@mcp-resources/redis';
import { ResourceServer } from '@mcp-resources/server';
import { createFetchHandler } from '@mcp-resources/transport-http';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { serveStdio } from '@mcp-resources/transport-stdio';
import { serveWebSocket } from '@mcp-resources/transport-websocket';
import { UriTemplate } from '@mcp-resources/uri-template';

export const alsoLoaded = [ErrorCode, redisBackplane, createFetchHandler, serveHttp, serveWebSocket];

const server = new ResourceServer({ name: 'installed', version: '1.0.0' })
  .resource('file:///{+path}', directory('./docs'))
  .resource('db://orders/{id}', { name: 'Order', read: ({ id }) => id.toUpperCase() });

// @ts-expect-error This would pass if the types had not arrived.
new UriTemplate('db://orders/{id}').match('db://orders/1')?.missing;

serveStdio(server);
`;

const project = makeProject();
afterAll(project.remove);

beforeAll(async () => {
  for (const { folder } of PUBLISHED) {
    await run(folder, 'pnpm', 'pack', '--pack-destination', project.root);
  }
  const tarballs = readdirSync(project.root).filter((name) => name.endsWith('.tgz'));
  const { devDependencies } = JSON.parse(readFileSync(join(REPOSITORY, 'package.json'), 'utf8'));
  const tools = ['typescript', '@types/node'].map((name) => `${name}@${devDependencies[name]}`);
  await project.install(...tarballs.map((name) => `./${name}`), ...tools);
});

test('the command from the tarballs serves a folder', async () => {
  expect(await readThrough(stdio(project.root, project.command, 'serve', 'docs'))).toBe(TEXT);
});

test('a TypeScript program compiles against the tarballs, and serves a folder', async () => {
  const { root } = project;
  writeFileSync(join(root, 'program.ts'), PROGRAM);
  const flags = ['--strict', '--module', 'nodenext', '--target', 'es2022'];
  await run(root, join(root, 'node_modules/.bin/tsc'), ...flags, 'program.ts');
  expect(await readThrough(stdio(root, process.execPath, 'program.js'))).toBe(TEXT);
});
