import { EventEmitter, once } from 'node:events';
import { ResourceServer, type ServerOptions } from '@mcp-resources/server';
import { onTestFinished } from 'vitest';

export const BIG = 16 * 1024 * 1024;

/** A server whose resources tell a test what they are doing. It closes with the test. */
export function testServer(options: Partial<ServerOptions> = {}) {
  const events = new EventEmitter();
  const errors: unknown[] = [];
  const counts = { watches: 0, bigReads: 0 };
  const server = new ResourceServer({
    name: 'test',
    version: '1.0.0',
    onError: (error) => errors.push(error),
    ...options,
  })
    .resource('echo://{+text}', { name: 'Echo', read: ({ text }) => `${text}` })
    .resource('who://me', { name: 'Caller', read: (_, { auth }) => auth?.subject ?? 'nobody' })
    .resource('big://text', {
      name: 'Big',
      read() {
        counts.bigReads++;
        events.emit('big');
        return 'x'.repeat(BIG);
      },
    })
    .resource('slow://read', {
      name: 'Waits for the test',
      read: (_, { signal }) =>
        new Promise<string>((resolve) => {
          signal.addEventListener('abort', () => {
            events.emit('aborted');
            resolve('aborted');
          });
          events.emit('reading', resolve);
        }),
    })
    .resource('progress://read', {
      name: 'Progress',
      read(_, { progress }) {
        progress(1, 2);
        return 'done';
      },
    })
    .resource('ask://name', {
      name: 'Asks the user',
      async read(_, { elicit }) {
        const requestedSchema = { type: 'object', properties: {} } as const;
        return (await elicit('name', { message: 'Go on?', requestedSchema })).action;
      },
    })
    .resource('live://{id}', {
      name: 'Live',
      read: () => 'live',
      watch() {
        counts.watches++;
        return () => {
          counts.watches--;
          events.emit('unwatched');
        };
      },
    });
  onTestFinished(() => server.close());
  return { server, errors, counts, next: async (event: string) => (await once(events, event))[0] };
}

/** Takes `alice` and `bob`, and any `brief-<ms>` for that long. */
export function authenticate(token: string) {
  if (token === 'broken') throw new Error('The directory is down');
  if (token.startsWith('brief')) {
    return { subject: 'alice', scopes: [], expiresAt: Date.now() + Number(token.slice(6)) };
  }
  return ['alice', 'bob'].includes(token) ? { subject: token, scopes: [] } : undefined;
}
