import { EventEmitter, on } from 'node:events';
import { readFileSync } from 'node:fs';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import ts from 'typescript';
import { expect, onTestFinished, test, vi } from 'vitest';
import { officialClient } from './official-clients.fixture.ts';
import { authenticate, testServer } from './server.fixture.ts';

const page = readFileSync(new URL('../../../docs/guides/scaling.md', import.meta.url), 'utf8');
const [, example] = /## Listening again.*?```ts\n(.*?)```/s.exec(page);
const program = ts.transpile(example, {
  module: ts.ModuleKind.ESNext,
  target: ts.ScriptTarget.ESNext,
});
const { follow } = await import(`data:text/javascript,${encodeURIComponent(program)}`);

test.each([
  ['its token expires', { tokens: ['alice', 'brief-200'] }],
  ['its stream reaches streamLifetimeMs', { streamLifetimeMs: 200 }],
  ['the server restarts', { restarts: true }],
])(
  'the manual’s loop keeps a client informed after %s',
  async (_, { tokens = [], streamLifetimeMs, restarts }) => {
    vi.spyOn(console, 'error').mockImplementation(() => {});
    let { server } = testServer({ authenticate });
    const { url, httpServer } = await serveHttp(server, { port: 0, streamLifetimeMs });
    const authProvider = { token: async () => tokens.shift() ?? 'alice' };
    const transport = new StreamableHTTPClientTransport(new URL(url), { authProvider });
    const client = await officialClient('modern', transport);
    const listens = vi.spyOn(client, 'listen');

    const stop = new AbortController();
    onTestFinished(() => stop.abort());
    const events = new EventEmitter();
    const refreshes = on(events, 'refresh');
    const nextRefresh = async () => (await refreshes.next()).value[0];
    follow(client, ['live://1', 'live://2'], (uri) => events.emit('refresh', uri), stop.signal);
    expect([await nextRefresh(), await nextRefresh()]).toEqual(['live://1', 'live://2']);

    if (restarts) {
      const { port } = httpServer.address();
      await server.close();
      await vi.waitFor(() => expect(console.error).toHaveBeenCalled(), 10_000);
      ({ server } = testServer({ authenticate }));
      await serveHttp(server, { port });
    }
    expect([await nextRefresh(), await nextRefresh()]).toEqual(['live://1', 'live://2']);
    await server.notifyUpdated('live://2');
    expect(await nextRefresh()).toBe('live://2');
    expect(listens.mock.calls.length).toBeGreaterThan(1);
  },
);
