import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { EventsClientExtension } from '@modelcontextprotocol/client/ext/events';
import { expect, onTestFinished, test } from 'vitest';
import { makeFolder, request, run, startHttp } from './command.fixture.ts';

test.each([
  ['--events', ['poll', 'push']],
  ['--webhooks', ['poll', 'push', 'webhook']],
])('%s tells of a file that is dropped into the folder', async (flag, delivery) => {
  const root = makeFolder();
  const { url, child, exited } = await startHttp(root, [flag], { MCP_RESOURCES_TOKEN: 'secret' });
  const events = new EventsClientExtension();
  const options = { versionNegotiation: { mode: 'auto' }, extensions: [events] };
  const client = new Client({ name: 'test', version: '1' }, options);
  const requestInit = { headers: { authorization: 'Bearer secret' } };
  await client.connect(new StreamableHTTPClientTransport(url, { requestInit }));
  onTestFinished(() => client.close());
  expect((await events.list()).events).toMatchObject([{ delivery }]);

  const uri = 'file:///';
  const subscription = await events.subscribe({ name: 'resource.updated', arguments: { uri } });
  writeFileSync(join(root, 'b.md'), 'New');
  expect((await subscription[Symbol.asyncIterator]().next()).value.data).toEqual({ uri });
  child.kill('SIGTERM');
  expect(await exited).toEqual([0, null]);
});

test('there are no events without a flag, and no webhooks without a token', () => {
  const root = makeFolder();
  const { stdout } = run(['serve', root], { input: `${request('events/list')}\n` });
  expect(JSON.parse(stdout).error.code).toBe(-32601);
  expect(run(['serve', root, '--webhooks']).stderr).toContain('--webhooks needs --http');
  expect(run(['serve', root, '--http', '0', '--webhooks']).stderr).toContain('needs a token');
});
