import { ResourceServer } from '@mcp-resources/server';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { serveStdio } from '@mcp-resources/transport-stdio';
import { serveWebSocket } from '@mcp-resources/transport-websocket';
import { ready } from '../servers/control.ts';
import {
  givenWorkload,
  rowText,
  SERVER_INFO,
  SOAK_SESSION_IDLE_MS,
  tablesOf,
  templateOf,
} from '../workload.ts';

const server = new ResourceServer({
  ...SERVER_INFO,
  // By default an abandoned session is kept for half an hour, which would look like a leak.
  timeouts: { sessionIdleMs: SOAK_SESSION_IDLE_MS, sessionGraceMs: SOAK_SESSION_IDLE_MS / 2 },
});

let watches = 0;
for (const table of tablesOf(givenWorkload())) {
  server.resource(templateOf(table), {
    name: table,
    read: ({ id }) => rowText(table, id),
    watch() {
      watches++;
      return () => {
        watches--;
      };
    },
  });
}

serveStdio(server);
const { url, httpServer } = await serveHttp(server, { port: 0 });
await serveWebSocket(server, { httpServer });
ready(Number(new URL(url).port), { watches: () => watches });
