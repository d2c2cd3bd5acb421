import { expect, test } from 'vitest';
import { startRedis } from '../replicas/backplanes.fixture.ts';
import { _meta, listen, read, startChild, textOf } from './child.fixture.ts';

test('exits at the end of input although it has a Redis backplane', async () => {
  const child = startChild((await startRedis()).url);
  await child.write(`${listen(1, 'test://clock')}\n`);
  await child.next();
  await child.finish();
  expect(await child.exited).toEqual({ code: 0, stderr: '' });
});

test('exits at the end of input while Redis is away', async () => {
  const redis = await startRedis();
  const child = startChild(redis.url);
  await child.write(`${read(1, 'echo://a')}\n`);
  await child.next();
  await redis.kill();
  await child.logged(/unavailable/);
  await child.finish();
  expect((await child.exited).code).toBe(0);
});

test('carries on at the end of input when it also serves HTTP', async () => {
  const child = startChild((await startRedis()).url, 'http');
  child.process.stdin.end();
  const [, url] = await child.logged(/still serving (\S+)\n/);
  const response = await fetch(url, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      'mcp-protocol-version': _meta['io.modelcontextprotocol/protocolVersion'],
      'mcp-method': 'resources/read',
      'mcp-name': 'echo://alive',
    },
    body: read(1, 'echo://alive'),
  });
  expect(textOf(await response.json())).toBe('alive');
});
