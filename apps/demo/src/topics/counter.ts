import type { ResourceServer } from '@mcp-resources/server';

/** A live resource. `watch` starts with the first subscriber, and is cleaned up after the last. */
export function addCounter(server: ResourceServer): void {
  let count = 0;

  server.resource('mcp://status/counter', {
    name: 'Counter',
    description: 'Ticks once a second, but only while someone is subscribed',
    mimeType: 'text/plain',
    read: () => String(count),
    watch: (_params, { notify }) => {
      const timer = setInterval(() => {
        count++;
        notify();
      }, 1000);
      return () => clearInterval(timer);
    },
  });
}
