import { serveWebSocket } from '@mcp-resources/transport-websocket';
import { ready } from '../servers/control.ts';
import { server } from '../servers/ours.ts';

const { url } = await serveWebSocket(server, { port: 0 });
ready(Number(new URL(url).port));
