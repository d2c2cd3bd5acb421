import { existsSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { pdf } from '../../../packages/documents/src/documents.fixture.ts';
import { callTool, MAIN, makeFolder, run } from './command.fixture.ts';

const CLAIM = { 'claim.pdf': pdf(['Cover', 'Claim SF-1008']) };
const HIT = 'file:///claim.pdf:5: [page 2] Claim SF-1008';
const PAGE = '<h1>Opening hours</h1>';

async function serve(cache, ...args) {
  const client = new Client({ name: 'test', version: '1' });
  const command = { command: process.execPath, args: [MAIN, 'serve', ...args], stderr: 'ignore' };
  await client.connect(new StdioClientTransport({ ...command, env: { XDG_CACHE_HOME: cache } }));
  onTestFinished(() => client.close());
  return {
    search: (query) => callTool(client, 'search_resources', { query }),
    read: (path) => callTool(client, 'read_resource', { uri: `file:///${path}` }),
  };
}

test("documents are searched with no flag, and kept privately in the user's cache", async () => {
  const [root, cache] = [makeFolder(CLAIM), makeFolder({})];
  expect(await (await serve(cache, root)).search('SF-1008')).toContain(HIT);
  const folder = join(cache, 'mcp-resources/.documents');
  expect(statSync(folder).mode & 0o777).toBe(0o700);
  expect(readdirSync(folder)).not.toEqual([]);
  expect(readdirSync(root)).toEqual(['claim.pdf']);
});

test('so is one that is served alone, and --no-cache writes nothing', async () => {
  const [root, cache] = [makeFolder(CLAIM), makeFolder({})];
  const { search } = await serve(cache, join(root, 'claim.pdf'), '--no-cache');
  expect(await search('SF-1008')).toContain(HIT);
  expect(readdirSync(cache)).toEqual([]);
});

test('nothing is cached inside any folder that is served, even by way of a link', async () => {
  const [root, home] = [makeFolder(CLAIM), makeFolder({})];
  const link = join(makeFolder({}), 'link');
  symlinkSync(home, link);
  const { search } = await serve(join(link, 'cache'), `drive=${root}`, `home=${home}`);
  expect(await search('SF-1008')).toContain('[page 2] Claim SF-1008');
  expect(existsSync(join(home, 'cache'))).toBe(false);
});

test('--no-documents leaves them unread, and says so', async () => {
  const { search } = await serve(makeFolder({}), makeFolder(CLAIM), '--no-documents');
  expect(await search('SF-1008')).toMatch(/1 document/);
});

test.each([
  [[], '# Opening hours', PAGE],
  [['--html', 'text'], '# Opening hours', '# Opening hours'],
  [['--html', 'source'], PAGE, PAGE],
])('with %j, HTML outside and inside a repository', async (flags, outside, inside) => {
  const root = makeFolder({ 'a.html': PAGE, 'my site/.git/HEAD': '', 'my site/www/b.html': PAGE });
  const { read, search } = await serve(makeFolder({}), root, ...flags);
  expect([await read('a.html'), await read('my%20site/www/b.html')]).toEqual([outside, inside]);
  const found = await search('Opening');
  expect(found).toContain(`a.html:1: ${outside}`);
  expect(found).toContain(`b.html:1: ${inside}`);
});

test.each([
  [['--html', 'markdown'], 'text, source'],
  [['--no-documents', '--html', 'text'], '--no-documents'],
])('%j is refused', (flags, message) => {
  expect(run(['serve', makeFolder(), ...flags]).stderr).toContain(message);
});
