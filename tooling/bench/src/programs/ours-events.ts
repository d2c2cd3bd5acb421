import { events } from '@mcp-resources/events';
import { ResourceServer } from '@mcp-resources/server';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { ready } from '../servers/control.ts';
import { rowText, SERVER_INFO } from '../workload.ts';

let changes = 0;
const server = new ResourceServer(SERVER_INFO)
  .resource('db://orders/rows/{id}', {
    name: 'Order',
    read: async () => rowText('orders', String(changes)),
    watch: () => {},
  })
  .mount(events({ intervalMs: 30_000 }));

const { url } = await serveHttp(server, { port: 0 });
ready(Number(new URL(url).port), {
  notify(uri) {
    changes++;
    return server.notifyUpdated(uri);
  },
});
