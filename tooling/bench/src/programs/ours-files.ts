import { directory } from '@mcp-resources/files';
import { ResourceServer } from '@mcp-resources/server';
import { serveStdio } from '@mcp-resources/transport-stdio';
import { ready } from '../servers/control.ts';
import { givenWorkload, SERVER_INFO } from '../workload.ts';

const { folder = '', middleware, traced } = givenWorkload();
const server = new ResourceServer({ ...SERVER_INFO, resourceTools: {} });
if (middleware) server.use((_, next) => next());
if (traced) {
  const { instrument } = await import('@mcp-resources/opentelemetry');
  const { NodeTracerProvider } = await import('@opentelemetry/sdk-trace-node');
  new NodeTracerProvider().register();
  instrument(server);
}
serveStdio(server.resource('file:///{+path}', directory(folder)));
ready();
