import { spawn } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect, onTestFinished, test, vi } from 'vitest';
import { makeFolder, startHttp } from './command.fixture.ts';

async function startRedis() {
  const cwd = makeFolder({});
  const socket = join(cwd, 'redis.sock');
  const redis = spawn('redis-server', ['--port', '0', '--unixsocket', socket, '--save', ''], {
    cwd,
  });
  onTestFinished(() => redis.kill());
  for await (const line of createInterface(redis.stdout)) {
    if (/ready to accept/i.test(line)) return `unix://${socket}`;
  }
  throw new Error('Redis did not start');
}

test('with --redis, a legacy session is served by two replicas in turn', async () => {
  const root = makeFolder();
  const flags = ['--redis', await startRedis()];
  const replicas = await Promise.all([startHttp(root, flags), startHttp(root, flags)]);
  let requests = 0;
  const inTurn = (_url, init) => fetch(replicas[requests++ % 2].url, init);
  const client = new Client({ name: 'test', version: '1' });
  const heard = [];
  client.fallbackNotificationHandler = async ({ params }) => heard.push(params?.uri);
  await client.connect(new StreamableHTTPClientTransport(replicas[0].url, { fetch: inTurn }));

  const uri = 'file:///a.md';
  await client.subscribeResource({ uri });
  writeFileSync(join(root, 'a.md'), 'Edited');
  await vi.waitFor(() => expect(heard).toContain(uri), 20_000);
  expect((await client.readResource({ uri })).contents[0].text).toBe('Edited');

  await client.close();
  for (const { child, exited } of replicas) {
    child.kill('SIGTERM');
    expect(await exited).toEqual([0, null]);
  }
});
