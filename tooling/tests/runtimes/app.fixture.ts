import { ResourceServer } from '@mcp-resources/server';
import { createFetchHandler } from '@mcp-resources/transport-http';

let watches = 0;

const server = new ResourceServer({
  name: 'test',
  version: '1.0.0',
  limits: { messageSize: 10_000 },
  timeouts: { sessionGraceMs: 50 },
})
  .resource('echo://{+text}', { name: 'Echo', read: ({ text }) => `${text}` })
  .resource('live://{id}', {
    name: 'Live',
    read: () => 'live',
    watch() {
      watches++;
      return () => watches--;
    },
  })
  .resource('clock://{name}', {
    name: 'Clock',
    read: () => new Date().toISOString(),
    watch(_, { notify }) {
      watches++;
      const timer = setInterval(notify, 20);
      return () => {
        watches--;
        clearInterval(timer);
      };
    },
  })
  .resource('big://text', { name: 'Big', read: () => 'x'.repeat(16 * 1024 * 1024) })
  .tool('register', {
    call() {
      server.resource(`added://${crypto.randomUUID()}`, { name: 'Added', read: () => '' });
      return 'done';
    },
  });

const handler = createFetchHandler(server, { keepAliveMs: 100, sendTimeoutMs: 1000 });

/** The same program for every runtime. A change comes from a request of its own, as it does in use. */
export default {
  async fetch(request: Request) {
    const { pathname } = new URL(request.url);
    if (pathname === '/mcp') return handler(request);
    if (pathname === '/change') await server.notifyUpdated('live://1');
    for (let count = 0; pathname === '/flood' && count < 100; count++) {
      await server.notifyMatching('live://{id}', {});
    }
    return Response.json({ watches });
  },
};
