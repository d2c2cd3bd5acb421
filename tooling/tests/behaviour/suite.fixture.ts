import { ResourceServer } from '@mcp-resources/server';
import { describe, expect, onTestFinished } from 'vitest';
import { CLIENTS, connectClient } from './clients.fixture.ts';
import { connectRawPeer } from './raw-peer.fixture.ts';
import { authenticate, TRANSPORTS } from './transports.fixture.ts';
import { Wire } from './wire.fixture.ts';

/**
 * Serves a new server until the test ends. The test then fails for any message that broke its
 * revision, and for any error that reached `onError` and that the test did not take.
 */
export async function startOn(
  transport: string,
  options = {},
  kind = CLIENTS['client 2.x, modern'],
) {
  const errors = [];
  const server = new ResourceServer({
    name: 'behaviour',
    version: '1.0.0',
    authenticate,
    onError: (error) => errors.push(error),
    ...options,
    timeouts: { sessionGraceMs: 20, ...options.timeouts },
  });
  const host = await TRANSPORTS[transport](server);
  const ends = [];

  onTestFinished(async () => {
    await Promise.all(ends.map((end) => end.cut()));
    await server.close();
    await host.close?.();
    expect(ends.flatMap(({ wire }) => wire.violations)).toEqual([]);
    expect(errors).toEqual([]);
  });

  function dial(token: string | null) {
    const wire = new Wire();
    const end = { wire, ...host.dial({ wire, token, HttpTransport: kind.HttpTransport }) };
    const send = end.transport.send.bind(end.transport);
    end.transport.send = (message, options) => {
      wire.send(message);
      return send(message, options);
    };
    ends.push(end);
    return end;
  }

  return {
    server,
    /** The messages of the errors that reached `onError` since the last call. */
    takeErrors: () => errors.splice(0).map(({ message }) => message),
    connect: (user = 'ann', answers?) => connectClient(kind, dial(user), answers),
    connectRaw: (revision: string, user = 'ann') => connectRawPeer(revision, dial(user)),
  };
}

export function onEveryTransport(define: (transport: string) => void): void {
  for (const transport of Object.keys(TRANSPORTS)) describe(transport, () => define(transport));
}

/** Every client and every kind of transport, in four pairs. `TEST_MATRIX=full` runs all fifteen. */
const USUAL_CLIENT = {
  stdio: 'client 2.x, modern',
  serveHttp: 'client 2.x, modern',
  createFetchHandler: 'client 2.x, legacy',
  WebSocket: 'sdk 1.x',
};

/** Defines tests for each official client, or each of one era, on each transport. */
export function everywhere(define, onlyEra?: 'modern' | 'legacy'): void {
  for (const transport of Object.keys(TRANSPORTS)) {
    for (const [name, kind] of Object.entries(CLIENTS)) {
      if (onlyEra && kind.era !== onlyEra) continue;
      if (process.env.TEST_MATRIX !== 'full' && USUAL_CLIENT[transport] !== name) continue;
      const isModern = kind.era === 'modern';
      const start = (options?) => startOn(transport, options, kind);
      describe(`${transport}, ${name}`, () =>
        define({ start, isModern, notFound: isModern ? -32602 : -32002 }));
    }
  }
}
