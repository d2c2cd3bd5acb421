import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { ResourceServer } from '@mcp-resources/server';
import { connectInMemory } from '@mcp-resources/server/testing';
import { expect, onTestFinished } from 'vitest';
import { directory } from './index.ts';

export const link = (target) => ({ target });

/** A folder named `root` in a scratch folder, so that `../x` makes something outside it. */
export function makeFolder(files = {}) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'mcp-files-')));
  onTestFinished(() => rmSync(scratch, { recursive: true, force: true }));
  const root = join(scratch, 'root');
  mkdirSync(root);
  const at = (path) => join(root, path);
  const write = (path, content) => {
    mkdirSync(path.endsWith('/') ? at(path) : dirname(at(path)), { recursive: true });
    if (content.target) symlinkSync(content.target, at(path));
    else if (!path.endsWith('/')) writeFileSync(at(path), content);
  };
  for (const [path, content] of Object.entries(files)) write(path, content);
  return { root, at, write, remove: (path) => rmSync(at(path), { recursive: true }) };
}

export const uriOf = (path) => `file:///${path.split('/').map(encodeURIComponent).join('/')}`;

/** Serves a new folder, and gives a client's view of it. */
export function serve(files, options = {}, serverOptions = {}) {
  const folder = makeFolder(files);
  return { ...folder, ...serveDefinition(directory(folder.root, options), serverOptions) };
}

export function serveDefinition(definition, { template = 'file:///{+path}', ...options } = {}) {
  const errors = [];
  const onError = (error) => errors.push(error);
  const server = new ResourceServer({ name: 'test', version: '1', onError, ...options });
  server.resource(template, definition);
  onTestFinished(() => server.close());
  const client = connectInMemory(server);

  const page = (cursor) => client.request('resources/list', { cursor });
  const readUri = async (uri) => (await client.request('resources/read', { uri })).contents[0];
  const read = (path) => readUri(uriOf(path));
  const list = async () => {
    const all = [];
    let cursor: string | undefined;
    do {
      const { resources, nextCursor } = await page(cursor);
      all.push(...resources);
      cursor = nextCursor;
    } while (cursor);
    return all;
  };
  const complete = async (value) => {
    const ref = { type: 'ref/resource', uri: template };
    const argument = { name: 'path', value };
    return (await client.request('completion/complete', { ref, argument })).completion.values;
  };
  return {
    server,
    errors,
    page,
    list,
    read,
    readUri,
    complete,
    names: async () => (await list()).map(({ name }) => name),
    entries: async (path) => JSON.parse((await read(path)).text).map(({ name }) => name),
  };
}

export const NOT_FOUND = { message: expect.stringMatching(/^Resource not found/) };

/** Permissions do not bind the superuser, so such a test steps down for a while. */
export async function asOrdinaryUser(action) {
  if (process.geteuid() !== 0) return action();
  process.seteuid(65534);
  try {
    return await action();
  } finally {
    process.seteuid(0);
  }
}
