import { StdioTransport } from '@tmcp/transport-stdio';
import { McpServer } from 'tmcp';
import { ready } from '../servers/control.ts';
import { TOOLS, toolResult } from '../waiting-workload.ts';
import { SERVER_INFO } from '../workload.ts';

const server = new McpServer(SERVER_INFO, { adapter: undefined, capabilities: { tools: {} } });
for (const [name, call] of Object.entries(TOOLS))
  server.tool({ name, description: name }, async () => toolResult(await call()));

new StdioTransport(server).listen();
ready();
