import { createServer } from 'node:http';
import { createRequestListener } from '@remix-run/node-fetch-server';
import { HttpTransport } from '@tmcp/transport-http';
import { listenOnLoopback } from '../servers/control.ts';
import { server } from '../servers/tmcp.ts';

const transport = new HttpTransport(server, { path: '/mcp' });
const listener = createRequestListener(
  async (request) => (await transport.respond(request)) ?? new Response(null, { status: 404 }),
);
listenOnLoopback(createServer(listener));
