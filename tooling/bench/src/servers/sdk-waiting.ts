import { McpServer, ResourceNotFoundError, ResourceTemplate } from '@modelcontextprotocol/server';
import {
  DOCUMENT_URI,
  documentResult,
  findNothing,
  MISSING_TEMPLATE,
  TOOLS,
  toolResult,
} from '../waiting-workload.ts';
import { SERVER_INFO } from '../workload.ts';

export function createWaitingServer(): McpServer {
  const server = new McpServer(SERVER_INFO);
  for (const [name, call] of Object.entries(TOOLS))
    server.registerTool(name, {}, async () => toolResult(await call()));
  server.registerResource('Manual', DOCUMENT_URI, {}, async () => documentResult());
  const rows = new ResourceTemplate(MISSING_TEMPLATE, { list: undefined });
  server.registerResource('Row', rows, {}, async ({ href }) => {
    await findNothing();
    throw new ResourceNotFoundError(href);
  });
  return server;
}
