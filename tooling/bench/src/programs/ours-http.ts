import { serveHttp } from '@mcp-resources/transport-http/node';
import { ready } from '../servers/control.ts';
import { server } from '../servers/ours.ts';

const { url } = await serveHttp(server, { port: 0 });
ready(Number(new URL(url).port), { notify: (uri) => server.notifyUpdated(uri) });
