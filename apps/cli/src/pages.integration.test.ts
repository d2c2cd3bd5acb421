import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { makeFolder, startHttp } from './command.fixture.ts';

async function get({ url }, path) {
  const response = await fetch(new URL(path, url));
  return [response.status, await response.text()];
}

test('the explorer and /health need no token', async () => {
  const served = await startHttp(makeFolder(), [], { MCP_RESOURCES_TOKEN: 'sesame' });
  expect(await get(served, '/')).toEqual([200, expect.stringContaining('main.js')]);
  expect(await get(served, '/health?from=balancer')).toEqual([200, 'ok\n']);
  expect(await get(served, '/healthy')).toEqual([404, expect.stringContaining('/mcp')]);
});

test('--no-explorer leaves only /health, which fails once the command is closing', async () => {
  const served = await startHttp(makeFolder(), ['--no-explorer']);
  expect(await get(served, '/')).toEqual([404, 'The MCP endpoint is /mcp\n']);

  // New connections are refused from the signal on, so only one that is under way gets a status.
  const socket = connect(served.url.port, served.url.hostname);
  await once(socket, 'connect');
  socket.write('GET /health HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n');
  expect(await get(served, '/health')).toEqual([200, 'ok\n']);
  served.child.kill('SIGTERM');
  await vi.waitFor(() => expect(get(served, '/health')).rejects.toThrow('fetch failed'), 4000);
  socket.write('\r\n');
  expect(await text(socket)).toMatch(/^HTTP\/1.1 503 /);
  expect(await served.exited).toEqual([0, null]);
});
