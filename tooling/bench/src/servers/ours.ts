import { ResourceServer } from '@mcp-resources/server';
import {
  givenWorkload,
  itemName,
  LARGE_URI,
  largeContent,
  rowText,
  SERVER_INFO,
  TWINS,
  tablesOf,
  templateOf,
} from '../workload.ts';

const workload = givenWorkload();

export const server = new ResourceServer(SERVER_INFO);

if (workload.middleware) server.use((_, next) => next());

for (const table of tablesOf(workload))
  server.resource(templateOf(table), { name: table, read: ({ id }) => rowText(table, id) });

for (let n = 0; n < (workload.statics ?? 0); n++) {
  const name = itemName(n);
  server.resource(`file:///${name}`, { name, read: () => name });
}

if (workload.folder) {
  const { directory } = await import('@mcp-resources/files');
  server.resource('file:///{+path}', directory(workload.folder));
}

if (workload.twins) {
  const read = () => new Promise<string>((resolve) => setTimeout(resolve, 100, TWINS.text));
  const kept = { name: 'Kept', memo: { ttlMs: 3_600_000 }, read };
  server
    .resource('twin://fixed/{id}', { name: 'Constant', read: () => TWINS.text })
    .resource('twin://kept0/{id}', kept)
    .resource('twin://kept1/{id}', { ...kept, timeoutMs: 2000 });
}

if (workload.large) {
  const content = largeContent(workload.large);
  server.resource(LARGE_URI, { name: 'Large', read: () => content });
}
