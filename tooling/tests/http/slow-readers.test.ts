import { once } from 'node:events';
import { connect } from 'node:net';
import { createFetchHandler } from '@mcp-resources/transport-http';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { gate } from '../behaviour/waiting.fixture.ts';
import { post, rawPost, start } from './client.fixture.ts';
import { HOSTS } from './hosts.fixture.ts';
import { headersFor, listen, read, textOf } from './messages.fixture.ts';
import { BIG, testServer } from './server.fixture.ts';

const NEVER = 600_000;

/** Sends requests on a connection that never reads. */
function sendWithoutReading(url: string, requests: string) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1').pause();
  onTestFinished(() => void socket.destroy());
  socket.on('error', () => {}).write(requests);
}

/** Wraps each exchange's channel, to see when the transport says that its answer has left. */
function watchSent(server) {
  const { exchange } = server.endpoint;
  const sent = gate<boolean>();
  const state = { isSent: false, sent: sent.opened };
  const endpoint = {
    ...server.endpoint,
    exchange(message, channel, options) {
      channel.onSent(() => {
        state.isSent = true;
        sent.open(true);
      });
      const reply = channel.reply.bind(channel);
      return exchange(message, { send: () => true, close() {}, reply }, options);
    },
  };
  return Object.assign(state, { server: { endpoint } });
}

describe.each(HOSTS)('$name', ({ serve }) => {
  // Hono logs the error with which a response's stream is given up.
  const quietly = () => vi.spyOn(console, 'error').mockImplementation(() => {});

  test('drops a client that takes nothing of its answer', async () => {
    quietly();
    const { server, next, errors } = testServer();
    const { url, close } = await serve(server, { sendTimeoutMs: 50, closeTimeoutMs: NEVER });
    const answered = next('big');
    sendWithoutReading(url, rawPost(read('big://text')));
    await answered;
    await close();
    expect(errors).toEqual([]);
  });

  test('drops a subscriber that takes nothing, and stops its watches', async () => {
    quietly();
    const { server, counts } = testServer();
    const { url } = await serve(server, { sendTimeoutMs: 50 });
    const uri = `live://${'a'.repeat(8000)}`;
    sendWithoutReading(url, rawPost(listen(uri)));
    await vi.waitFor(() => expect(counts.watches).toBe(1));
    while (counts.watches > 0) {
      await server.notifyUpdated(uri);
      await new Promise(setImmediate);
    }
    expect(counts.watches).toBe(0);
  });

  test('says that a large answer has left only once the client has taken it', async () => {
    const watched = watchSent(testServer().server);
    const { url } = await serve(watched.server);
    const response = await post(url, read('big://text'));
    expect(watched.isSent).toBe(false);
    expect(textOf(await response.json()).length).toBe(BIG);
    await watched.sent;
  });

  test('says so too when the client leaves halfway', async () => {
    const watched = watchSent(testServer().server);
    const message = read('big://text');
    const { url } = await serve(watched.server);
    const request = start(url, 'POST', headersFor(message), JSON.stringify(message));
    await once(request, 'response');
    request.destroy();
    expect(await watched.sent).toBe(true);
  });

  test.each([{}, { progressToken: 1 }])(
    'cuts no character of a large answer, given %o',
    async (meta) => {
      const { server } = testServer();
      // A run of an odd length brings each of these to the end of some slice.
      const text = '😀é\u2028\u0085'.repeat(100_000);
      server.resource('large://text', {
        name: 'Large',
        read(_, { progress }) {
          progress(1);
          return text;
        },
      });
      const response = await post((await serve(server)).url, read('large://text', meta));
      if (meta.progressToken) await response.message();
      const answer = await (meta.progressToken ? response.message() : response.json());
      expect(textOf(answer) === text).toBe(true);
    },
  );
});

describe('a client that keeps taking a little is not dropped', () => {
  const sendTimeoutMs = 1000;
  const useOwnClock = () => {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
  };

  test('on Node', async () => {
    const { url, httpServer } = await HOSTS[0].serve(testServer().server, { sendTimeoutMs });
    useOwnClock();
    let pauses = 0;
    // The client is all but too late, each time that it makes room.
    httpServer.prependListener('request', (_request, response) =>
      response.on('drain', () => {
        pauses++;
        vi.advanceTimersByTime(sendTimeoutMs - 1);
      }),
    );
    expect(textOf(await (await post(url, read('big://text'))).json()).length).toBe(BIG);
    expect(pauses).toBeGreaterThan(100);
  });

  test('through the fetch handler', async () => {
    useOwnClock();
    const message = read('big://text');
    const init = { method: 'POST', headers: headersFor(message), body: JSON.stringify(message) };
    const handler = createFetchHandler(testServer().server, { sendTimeoutMs });
    const chunks = [];
    for await (const chunk of (await handler(new Request('http://localhost/mcp', init))).body) {
      chunks.push(chunk);
      await new Promise(setImmediate);
      vi.advanceTimersByTime(sendTimeoutMs / 3);
    }
    expect(chunks.length).toBeGreaterThan(100);
    expect(textOf(JSON.parse(Buffer.concat(chunks))).length).toBe(BIG);
  });
});

test('serveHttp drops a client that takes none of many small answers', async () => {
  const { server } = testServer();
  server.resource('small://text', { name: 'Small', read: () => 'x'.repeat(60_000) });
  const { url, httpServer } = await HOSTS[0].serve(server, { sendTimeoutMs: 50 });
  sendWithoutReading(url, rawPost(read('small://text')).repeat(500));
  const [socket] = await once(httpServer, 'connection');
  await once(socket, 'close');
  expect(socket.bytesWritten).toBeLessThan(500 * 60_000);
});
