import { McpServer } from 'tmcp';
import { givenWorkload, rowText, SERVER_INFO, tablesOf, templateOf } from '../workload.ts';

// Resources need no schema adapter, so tmcp is spared the cost of loading one.
export const server = new McpServer(SERVER_INFO, {
  adapter: undefined,
  capabilities: { resources: { subscribe: true, listChanged: true } },
});

for (const table of tablesOf(givenWorkload())) {
  server.template({ name: table, description: table, uri: templateOf(table) }, (uri, { id }) => ({
    contents: [{ uri, mimeType: 'text/plain', text: rowText(table, id) }],
  }));
}
