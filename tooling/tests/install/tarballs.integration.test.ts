import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ENTRIES, PUBLISHED } from '../../checks/src/workspace.ts';
import { testCommand } from './command.fixture.ts';
import { makeProject, REPOSITORY, readThrough, run, stdio, TEXT } from './project.fixture.ts';

const PROGRAM = `
import { explorer } from '@mcp-resources/explorer';
import { directory } from '@mcp-resources/files';
import { instrument } from '@mcp-resources/opentelemetry';
import { postgres } from '@mcp-resources/postgres';
import { ErrorCode } from '@mcp-resources/protocol';
import { redisBackplane } from '@mcp-resources/redis';
import { ResourceServer } from '@mcp-resources/server';
import { skills } from '@mcp-resources/skills';
import { createFetchHandler } from '@mcp-resources/transport-http';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { serveStdio } from '@mcp-resources/transport-stdio';
import { serveWebSocket } from '@mcp-resources/transport-websocket';
import { UriTemplate } from '@mcp-resources/uri-template';

export const alsoLoaded = [ErrorCode, redisBackplane, createFetchHandler, serveWebSocket, postgres];
export const overHttp = () => serveHttp(server, { fallback: explorer() });

const server = new ResourceServer({ name: 'installed', version: '1.0.0' })
  .resource('file:///{+path}', directory('./docs'))
  .resource('db://orders/{id}', { name: 'Order', read: ({ id }) => id.toUpperCase() })
  .mount(await skills('./skills'));
instrument(server);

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

testCommand(project);

test.each(ENTRIES)('$specifier loads from its tarball', async ({ specifier }) => {
  const names = `Object.keys(require('${specifier}')).join()`;
  expect(await run(project.root, process.execPath, '--print', names)).not.toBe('');
});

test('a TypeScript program compiles against the tarballs, and serves a folder', async () => {
  const { root } = project;
  writeFileSync(join(root, 'program.ts'), PROGRAM);
  const flags = ['--strict', '--module', 'nodenext', '--target', 'es2022'];
  await run(root, join(root, 'node_modules/.bin/tsc'), ...flags, 'program.ts');
  expect(await readThrough(stdio(root, process.execPath, 'program.js'))).toBe(TEXT);
});
