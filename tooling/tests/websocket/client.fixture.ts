import { on, once } from 'node:events';
import { text } from 'node:stream/consumers';
import { serveWebSocket } from '@mcp-resources/transport-websocket';
import { onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { testServer } from '../http/server.fixture.ts';

export async function setUp(options = {}, serverOptions = {}) {
  const fixture = testServer(serverOptions);
  return { ...fixture, ...(await serveWebSocket(fixture.server, { port: 0, ...options })) };
}

export async function connect(url: string, protocols = ['mcp'], options = {}) {
  const socket = new WebSocket(url, protocols, options);
  const messages = on(socket, 'message');
  const closed = new Promise((resolve) => socket.on('close', resolve));
  await once(socket, 'open');
  onTestFinished(() => socket.terminate());
  const send = (message: unknown) => socket.send(JSON.stringify(message));
  const receive = async () => JSON.parse((await messages.next()).value[0]);
  const ask = (message: unknown) => {
    send(message);
    return receive();
  };
  return { socket, closed, send, receive, ask };
}

/** The HTTP response to an upgrade that is refused. */
export async function refusal(url: string, protocols = ['mcp'], options = {}) {
  const [, response] = await once(new WebSocket(url, protocols, options), 'unexpected-response');
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

/** A handshake as it goes over the wire. */
export function rawUpgrade(target = '/mcp') {
  const lines = [
    `GET ${target} HTTP/1.1`,
    'host: localhost',
    'connection: Upgrade',
    'upgrade: websocket',
    'sec-websocket-version: 13',
    `sec-websocket-key: ${Buffer.alloc(16).toString('base64')}`,
  ];
  return `${lines.join('\r\n')}\r\n\r\n`;
}
