import type { Middleware, Module } from '@mcp-resources/server';

const requests = new Map<string, number>();
let subscriptions = 0;

/** Server options that observe every subscription, however it ends. */
export const countSubscriptions = {
  onSubscribe: () => subscriptions++,
  onUnsubscribe: () => subscriptions--,
};

/** Middleware for the server itself, since a module's own sees only that module's requests. */
export const countRequests: Middleware = ({ method }, next) => {
  requests.set(method, (requests.get(method) ?? 0) + 1);
  return next();
};

/** Live telemetry, from the counts above. */
export const metrics: Module = (scope) => {
  scope.resource('mcp://status/metrics', {
    name: 'Metrics',
    description: "This process's figures in the Prometheus format, sampled every two seconds",
    mimeType: 'text/plain',
    read: snapshot,
    watch: (_params, { notify }) => {
      const timer = setInterval(notify, 2000);
      return () => clearInterval(timer);
    },
  });
};

function snapshot(): string {
  return `# HELP mcp_requests_total Requests received.
# TYPE mcp_requests_total counter
${[...requests].map(([method, count]) => `mcp_requests_total{method="${method}"} ${count}`).join('\n')}
# HELP mcp_subscriptions Subscriptions that are open.
# TYPE mcp_subscriptions gauge
mcp_subscriptions ${subscriptions}
# HELP process_resident_memory_bytes Memory in use.
# TYPE process_resident_memory_bytes gauge
process_resident_memory_bytes ${process.memoryUsage.rss()}
`;
}
