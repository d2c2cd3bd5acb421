import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { headersFor, INITIALIZED, initialize } from './messages.fixture.ts';

/** Makes a request with exactly these headers, which `fetch` would not. `undefined` leaves one out. */
export function start(url: string, method: string, headers = {}, body?: string | Buffer) {
  const given = Object.entries(headers).filter(([, value]) => value !== undefined);
  const outgoing = request(url, { method, headers: Object.fromEntries(given), agent: false });
  outgoing.on('error', () => {});
  outgoing.end(body);
  onTestFinished(() => void outgoing.destroy());
  return outgoing;
}

export async function send(url: string, method: string, headers = {}, body?: string | Buffer) {
  const [response] = await once(start(url, method, headers, body), 'response');
  const blocks = blocksOf(response);
  return {
    status: response.statusCode,
    headers: response.headers,
    text: () => text(response),
    json: async () => JSON.parse(await text(response)),
    /** The next event or comment as it was sent, or `undefined` at the end. */
    block: async () => (await blocks.next()).value,
    /** The next message of a stream, or `undefined` at its end. */
    async message() {
      for (let block = await blocks.next(); !block.done; block = await blocks.next()) {
        const data = /^data: (.*)$/m.exec(block.value)?.[1];
        if (data) return JSON.parse(data);
      }
    },
    hangUp: () => response.destroy(),
  };
}

export function post(url: string, message: unknown, headers = {}) {
  return send(url, 'POST', { ...headersFor(message), ...headers }, JSON.stringify(message));
}

/** Opens a legacy session, and gives the headers that name it. */
export async function openSession(url: string, headers = {}, version?: string) {
  const response = await post(url, initialize(version), headers);
  const session = { ...headers, 'mcp-session-id': response.headers['mcp-session-id'] };
  await post(url, INITIALIZED, session);
  return session;
}

/** Fetches the protected-resource metadata that a 401 points to. */
export async function followChallenge({ headers }) {
  const [, url] = /resource_metadata="(.*)"/.exec(headers['www-authenticate']);
  return (await send(url, 'GET')).json();
}

/** A bare connection. `received` is all that the server sent before it closed. */
export async function rawSocket(url: string) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1');
  await once(socket, 'connect');
  onTestFinished(() => void socket.destroy());
  let all = '';
  socket.on('data', (chunk) => {
    all += chunk;
  });
  socket.on('error', () => {});
  const received = new Promise<string>((resolve) => socket.on('close', () => resolve(all)));
  const until = async (part: string) => {
    while (!all.includes(part)) await once(socket, 'data');
    return all;
  };
  return { socket, received, until };
}

/** A POST as it goes over the wire. */
export function rawPost(message: unknown, headers = {}, body = JSON.stringify(message)) {
  const length = Buffer.byteLength(body);
  const all = { host: 'localhost', 'content-length': length, ...headersFor(message), ...headers };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  return `POST /mcp HTTP/1.1\r\n${lines.join('')}\r\n${body}`;
}

async function* blocksOf(response: IncomingMessage) {
  let rest = '';
  for await (const chunk of response.setEncoding('utf8')) {
    const blocks = (rest + chunk).split('\n\n');
    rest = blocks.pop() ?? '';
    yield* blocks;
  }
}
