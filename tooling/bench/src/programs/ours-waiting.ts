import { ResourceServer } from '@mcp-resources/server';
import { serveStdio } from '@mcp-resources/transport-stdio';
import { ready } from '../servers/control.ts';
import {
  DOCUMENT,
  DOCUMENT_URI,
  findNothing,
  MISSING_TEMPLATE,
  TOOLS,
} from '../waiting-workload.ts';
import { SERVER_INFO } from '../workload.ts';

const server = new ResourceServer(SERVER_INFO)
  .resource(DOCUMENT_URI, { name: 'Manual', read: async () => DOCUMENT })
  .resource(MISSING_TEMPLATE, { name: 'Row', read: findNothing });
for (const [name, call] of Object.entries(TOOLS)) server.tool(name, { call });

serveStdio(server);
ready();
