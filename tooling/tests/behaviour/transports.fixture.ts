import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { serve } from '@hono/node-server';
import { connectInMemory } from '@mcp-resources/server/testing';
import { createFetchHandler } from '@mcp-resources/transport-http';
import { serveHttp } from '@mcp-resources/transport-http/node';
import { serveStdio } from '@mcp-resources/transport-stdio';
import { serveWebSocket } from '@mcp-resources/transport-websocket';
import { WebSocketClientTransport } from '@modelcontextprotocol/sdk/client/websocket.js';
import { vi } from 'vitest';
import { WebSocket } from 'ws';
import { headersOf, overHttp } from './over-http.fixture.ts';

/**
 * Each line serves a server and gives `dial`, which makes a client's end. That has the `transport`
 * for an official client, copies what the server sends to a `Wire`, and can be `cut` without notice.
 */
export const TRANSPORTS = {
  memory: (server) => ({ dial: dialMemory(server) }),
  stdio: (server) => ({ dial: dialStdio(server) }),
  serveHttp: async (server) => overHttp(await serveHttp(server, { port: 0 })),
  createFetchHandler: async (server) => overHttp(await listen(createFetchHandler(server))),
  WebSocket: async (server) => overWebSocket(await serveWebSocket(server, { port: 0 })),
};

/** A token is the name of its holder. */
export const authenticate = (token: string) => ({ subject: token, scopes: [] });

const callerOf = (token?: string) => (token ? { auth: authenticate(token) } : {});

function dialMemory(server) {
  return ({ wire, token }) => {
    const connection = connectInMemory(server, callerOf(token));
    const { start, send, close } = connection;
    const transport = { start, send, close };
    connection.onclose = () => transport.onclose?.();
    connection.onmessage = (message) => {
      wire.receive(JSON.stringify(message));
      transport.onmessage?.(message);
    };
    return { transport, cut: close };
  };
}

/** The official stdio transports insist on a child process, so this one stands in for them. */
function dialStdio({ endpoint }) {
  return ({ wire, token }) => {
    const input = new PassThrough();
    const output = new PassThrough();
    // Stdio has no tokens, so the caller is named at the seam.
    const connect = (channel) => endpoint.connect(channel, callerOf(token));
    serveStdio({ endpoint: { ...endpoint, connect } }, { input, output });

    const transport = {
      async start() {},
      send: async (message) => void input.write(`${JSON.stringify(message)}\n`),
      close: async () => void input.end(),
    };
    output.on('close', () => transport.onclose?.());
    createInterface({ input: output }).on('line', (line) => {
      wire.receive(line);
      transport.onmessage?.(JSON.parse(line));
    });
    const cut = () => {
      input.destroy();
      output.destroy();
    };
    return { transport, cut };
  };
}

async function listen(handler) {
  const options = { hostname: '127.0.0.1', port: 0, overrideGlobalObjects: false };
  const httpServer = serve({ ...options, fetch: (request) => handler(request) });
  await once(httpServer, 'listening');
  return {
    url: `http://127.0.0.1:${httpServer.address().port}/mcp`,
    async close() {
      await handler.close();
      httpServer.close().closeAllConnections();
    },
  };
}

function overWebSocket({ url, close }) {
  const dial = ({ wire, token }) => {
    let socket: WebSocket;
    // The official transport takes the global class, and has no way to send a header.
    class Socket extends WebSocket {
      constructor(url, protocol) {
        super(url, protocol, { headers: headersOf(token) });
        socket = this.on('message', (data) => wire.receive(String(data)));
      }
    }
    class Transport extends WebSocketClientTransport {
      start() {
        vi.stubGlobal('WebSocket', Socket);
        return super.start();
      }
    }
    return { transport: new Transport(new URL(url)), cut: () => socket?.terminate() };
  };
  return { dial, close };
}
