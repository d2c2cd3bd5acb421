import type { Module } from '@mcp-resources/server';

/** A live resource. `watch` starts with the first subscriber, and is cleaned up after the last. */
export const counter: Module = (scope) => {
  let count = 0;

  scope.resource('mcp://status/counter', {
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
};
