import { McpServer, ResourceTemplate } from '@modelcontextprotocol/server';
import { givenWorkload, rowText, SERVER_INFO, tablesOf, templateOf } from '../workload.ts';

// The SDK calls its factory for every HTTP request, so the templates are parsed outside it.
const templates = tablesOf(givenWorkload()).map((table) => ({
  table,
  template: new ResourceTemplate(templateOf(table), { list: undefined }),
}));

export function createMcpServer(): McpServer {
  const server = new McpServer(SERVER_INFO, { capabilities: { resources: { subscribe: true } } });
  for (const { table, template } of templates) {
    server.registerResource(table, template, {}, (uri, { id }) => ({
      contents: [{ uri: uri.href, mimeType: 'text/plain', text: rowText(table, id) }],
    }));
  }
  return server;
}
