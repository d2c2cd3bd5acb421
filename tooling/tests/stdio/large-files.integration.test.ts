import { linkSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { directory } from '@mcp-resources/files';
import { ResourceServer } from '@mcp-resources/server';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';

const COMMAND = join(import.meta.dirname, '../../../apps/cli/dist/main.js');
const root = mkdtempSync(join(tmpdir(), 'mcp-large-'));
// Each is within the default `maxFileSize`, and over 10 MiB as JSON.
const URIS = ['file:///quoted.csv', 'file:///colours.log', 'file:///names/'];

beforeAll(() => {
  writeFileSync(join(root, 'quoted.csv'), '"a","b"\n'.repeat(875_000));
  writeFileSync(join(root, 'colours.log'), '\x1b[32mok\x1b[0m\n'.repeat(540_000));
  writeFileSync(join(root, 'plain.txt'), 'a'.repeat(7_000_000));
  writeFileSync(join(root, 'small'), 'small');
  mkdirSync(join(root, 'names'));
  for (let n = 0; n < 24_000; n++)
    linkSync(join(root, 'small'), join(root, 'names', `${'я'.repeat(60)}${n}`));
});
afterAll(() => rmSync(root, { recursive: true }));

async function connect(transport) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(transport);
  onTestFinished(() => client.close());
  return client;
}

test('on stdio an answer that would close the connection is an error', async () => {
  const args = [COMMAND, 'serve', root];
  const client = await connect(new StdioClientTransport({ command: process.execPath, args }));
  for (const uri of URIS) {
    await expect(client.readResource({ uri })).rejects.toThrow(/\d{8} bytes.* takes 10420224/);
  }
  const { contents } = await client.readResource({ uri: 'file:///plain.txt' });
  expect(contents[0].text).toHaveLength(7_000_000);
}, 60_000);

test('over HTTP it is sent', async () => {
  const server = new ResourceServer({ name: 'test', version: '1' });
  onTestFinished(() => server.close());
  const { url } = await serveHttp(server.resource('file:///{+path}', directory(root)), { port: 0 });
  const client = await connect(new StreamableHTTPClientTransport(new URL(url)));
  for (const uri of URIS) {
    const { contents } = await client.readResource({ uri });
    expect(Buffer.byteLength(JSON.stringify(contents))).toBeGreaterThan(10 * 2 ** 20);
  }
}, 60_000);
