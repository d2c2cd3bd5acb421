import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect, onTestFinished, test } from 'vitest';
import { callTool, connectOverStdio, makeFolder, startHttp } from './command.fixture.ts';

const LONG_NAME = 'Ежемесячный отчёт о продажах по всем регионам и магазинам сети за год';
// Each is within the limits for files and folders, and over 10 MiB as JSON.
const FILES = {
  'a.md': 'Hello',
  'quoted.csv': '"a","b"\n'.repeat(875_000),
  'colour.log': '\x1b[32mok\x1b[0m\n'.repeat(541_000),
  ...Object.fromEntries(Array.from({ length: 24_000 }, (_, n) => [`names/${LONG_NAME} ${n}`, ''])),
};
const URIS = ['file:///quoted.csv', 'file:///colour.log', 'file:///names/'];

test('what would end a stdio connection is refused there, and served over HTTP', async () => {
  const root = makeFolder(FILES);
  const overStdio = await connectOverStdio(root);
  const overHttp = new Client({ name: 'test', version: '1' });
  await overHttp.connect(new StreamableHTTPClientTransport((await startHttp(root)).url));
  onTestFinished(() => overHttp.close());

  for (const uri of URIS) {
    await expect(overStdio.readResource({ uri })).rejects.toThrow(/too large.*takes 10\d{6}/);
    const { length } = await callTool(overStdio, 'read_resource', { uri });
    expect(length).toBeGreaterThan(20_000);
    expect(length).toBeLessThanOrEqual(30_000);
    const { contents } = await overHttp.readResource({ uri });
    expect(Buffer.byteLength(JSON.stringify(contents))).toBeGreaterThan(10 * 1024 * 1024);
  }
  expect(await callTool(overStdio, 'read_resource', { uri: 'file:///a.md' })).toBe('Hello');
}, 120_000);
