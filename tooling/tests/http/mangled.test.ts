import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { openSession, post, rawPost, rawSocket } from './client.fixture.ts';
import { HOSTS } from './hosts.fixture.ts';
import { mangledMessage, mishap, SEED, suffer } from './mangling.fixture.ts';
import { read, textOf } from './messages.fixture.ts';
import { authenticate, testServer } from './server.fixture.ts';

const request = fc.tuple(mangledMessage, fc.constantFrom('POST', 'POST', 'POST', 'GET'));

// Vitest fails the run on any uncaught exception or unhandled rejection.
test.each(HOSTS.flatMap((host) => [{ ...host }, { ...host, authenticate }]))(
  '$name survives mangled requests and cut connections (%#)',
  async ({ name, serve, authenticate }) => {
    const { server, errors, counts } = testServer({
      authenticate,
      timeouts: { sessionGraceMs: 10 },
    });
    const { url, close } = await serve(server, { closeTimeoutMs: 600_000 });
    const token = { authorization: 'Bearer alice' };
    const session = await openSession(url, token);

    // Hono's Node adapter never tells a pipelined request that its client has left.
    const maxLength = name === 'serveHttp' ? 3 : 1;
    const visit = fc.tuple(fc.array(request, { minLength: 1, maxLength }), mishap);

    for (const [requests, mishap] of fc.sample(visit, { seed: SEED, numRuns: 600 })) {
      const text = requests.map(([{ message, json }, method]) =>
        rawPost(message, session, json).replace('POST', method),
      );
      const { socket } = await rawSocket(url);
      await Promise.all([
        suffer(socket, Buffer.from(text.join('')), mishap),
        server.notifyUpdated('live://1'),
      ]);
    }

    expect(textOf(await (await post(url, read('echo://alive'), token)).json())).toBe('alive');
    await vi.waitFor(() => expect(counts.watches).toBe(0), 20_000);
    await close();
    expect(errors).toEqual([]);
  },
);
