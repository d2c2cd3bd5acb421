import { MetaKey, MODERN_REVISION } from '@mcp-resources/protocol/constants';
import { expect, onTestFinished } from 'vitest';
import { Wire } from '../../../tooling/tests/behaviour/wire.fixture.ts';
import { ResourceServer } from './index.ts';

export const modernMeta = {
  [MetaKey.ProtocolVersion]: MODERN_REVISION,
  [MetaKey.ClientCapabilities]: {},
};

export const ada = { subject: 'ada', scopes: ['admin'] };
export const isAdmin = ({ auth }) => auth?.scopes.includes('admin') ?? false;

/** A server that closes with the test, and the errors that it reports. */
export function serve(options = {}) {
  const errors = [];
  const server = new ResourceServer({
    name: 'test',
    version: '1.0.0',
    onError: (error) => errors.push(error),
    ...options,
  });
  onTestFinished(() => server.close());
  return { server, errors };
}

/** A peer that sees every message as it was sent, and holds each to the schema of its revision. */
export function connect(server, auth) {
  const received = [];
  const waiting = new Map();
  const wire = new Wire();
  onTestFinished(() => expect(wire.violations).toEqual([]));
  const channel = {
    send(json) {
      wire.receive(json);
      const message = JSON.parse(json);
      received.push(message);
      waiting.get(Array.isArray(message) ? 'batch' : message.id)?.(message);
      return true;
    },
    close() {},
  };
  const connection = server.endpoint.connect(channel, { auth });
  let lastId = 0;

  const sendText = (text, id) => {
    wire.send({ method: 'unknown', id });
    connection.receive(text);
  };
  const send = (message) => {
    wire.send(message);
    connection.receive(JSON.stringify(message));
  };
  const exchange = (message, id = message.id) =>
    new Promise((resolve) => {
      waiting.set(id, resolve);
      send(message);
    });
  const request = async (method, params) => {
    const { result, error } = await exchange({ jsonrpc: '2.0', id: ++lastId, method, params });
    if (error) throw error;
    return result;
  };
  return { sendText, received, send, exchange, request };
}

/** Makes requests on the modern revision. An error answer is thrown. */
export function modern(server, auth) {
  const peer = connect(server, auth);
  return (method, params) => peer.request(method, { _meta: modernMeta, ...params });
}

/** A peer that has initialized on a legacy revision. */
export async function legacy(server, protocolVersion = '2025-11-25', capabilities = {}) {
  const peer = connect(server);
  const clientInfo = { name: 'test client', version: '2.0.0' };
  const initialized = await peer.request('initialize', {
    protocolVersion,
    capabilities,
    clientInfo,
  });
  return { ...peer, initialized };
}

/** Every page of a list. */
export async function pages(request, method = 'resources/list') {
  const all = [await request(method)];
  while (all.at(-1).nextCursor) all.push(await request(method, { cursor: all.at(-1).nextCursor }));
  return all;
}
