import { once } from 'node:events';
import { request } from 'node:http';
import { MetaKey } from '@mcp-resources/protocol/constants';
import { ResourceServer } from '@mcp-resources/server';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { serveWebSocket } from '@mcp-resources/transport-websocket';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { headersFor, read } from '../http/messages.fixture.ts';

const NEVER = 600_000;

/** More than the operating system buffers, and all that one client may hold. */
const SIZE = 16 * 1024 * 1024;

/** Over HTTP, each client name has a share of its own. */
const readAs = (name: string) =>
  read('x://large', { [MetaKey.ClientInfo]: { name, version: '1.0.0' } });

function post(url: string, user: string) {
  const message = readAs(user);
  const headers = headersFor(message);
  const outgoing = request(url, { method: 'POST', headers, agent: false }).on('error', () => {});
  onTestFinished(() => void outgoing.destroy());
  return once(outgoing.end(JSON.stringify(message)), 'response');
}

/** Each asks for the large resource, and settles once the answer has begun, of which it takes no more. */
const SLOW_READERS = {
  HTTP: post,
  async WebSocket(url: string, user: string) {
    const socket = new WebSocket(url.replace('http', 'ws'), 'mcp').on('error', () => {});
    onTestFinished(() => socket.terminate());
    const [[upgrade]] = await Promise.all([once(socket, 'upgrade'), once(socket, 'open')]);
    socket.send(JSON.stringify(readAs(user)));
    await once(upgrade.socket, 'data');
    socket.pause();
  },
};

test.each(Object.keys(SLOW_READERS))(
  'slow readers on %s keep nobody waiting if they are two, and for 30 seconds if they hold all',
  { timeout: 120_000 },
  async (transport) => {
    const text = 'x'.repeat(SIZE);
    const reserveAndRead = async (_, { reserve }) => {
      await reserve(SIZE);
      return text;
    };
    const server = new ResourceServer({ name: 'large', version: '1.0.0' });
    server.resource('x://large', { name: 'Large', read: reserveAndRead });
    const { url, httpServer } = await serveHttp(server, {
      port: 0,
      sendTimeoutMs: NEVER,
      closeTimeoutMs: 0,
    });
    await serveWebSocket(server, { httpServer, heartbeatMs: NEVER, closeTimeoutMs: 0 });
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => {
      vi.useRealTimers();
      return server.close();
    });
    const readWhole = async () => {
      const [response] = await post(url, 'quick');
      let size = 0;
      for await (const chunk of response) size += chunk.length;
      return size;
    };

    for (const user of ['a', 'b']) await SLOW_READERS[transport](url, user);
    expect(await readWhole()).toBeGreaterThan(SIZE);

    for (const user of ['c', 'd']) await SLOW_READERS[transport](url, user);
    const reading = readWhole();
    while (server.status().requestsInFlight === 0) await new Promise(setImmediate);
    await vi.advanceTimersByTimeAsync(30_000);
    expect(await reading).toBeGreaterThan(SIZE);
  },
);
