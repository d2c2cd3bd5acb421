// Serves a folder with default limits on every transport, and says on standard error where.
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { directory } from '@mcp-resources/files';
import { ResourceServer } from '@mcp-resources/server';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { serveStdio } from '@mcp-resources/transport-stdio';
import { serveWebSocket } from '@mcp-resources/transport-websocket';

const folder = process.argv[2];

const server = new ResourceServer({ name: 'large', version: '1.0.0' })
  .use(async (_, next) => next())
  .resource('file:///{+path}', directory(folder))
  .tool('load', {
    async call(_, { reserve }) {
      const path = join(folder, 'large.txt');
      await reserve((await stat(path)).size);
      return readFile(path, 'utf8');
    },
  })
  // Unlike those, this one does not say how large its answer will be.
  .resource('plain://{name}', {
    name: 'Plain',
    read: () => sleep(100).then(() => Buffer.alloc(5_000_000, 'x').toString()),
  })
  .resource('peak://rss', {
    name: 'Peak',
    read: async () => String(process.resourceUsage().maxRSS * 1024),
  });

const { url, httpServer } = await serveHttp(server, { port: 0 });
await serveWebSocket(server, { httpServer });
serveStdio(server).closed.then(() => server.close());
console.error(url);
