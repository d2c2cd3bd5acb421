import { MODERN } from './schemas.fixture.ts';

const CAPABILITIES = { elicitation: {}, sampling: {}, roots: {} };

export function requestMessage(revision: string, id, method: string, params = {}) {
  if (revision !== MODERN) return { jsonrpc: '2.0', id, method, params };
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': MODERN,
    'io.modelcontextprotocol/clientCapabilities': CAPABILITIES,
    ...params._meta,
  };
  return { jsonrpc: '2.0', id, method, params: { ...params, _meta } };
}

export const initializeParams = (protocolVersion: string) => ({
  protocolVersion,
  capabilities: CAPABILITIES,
  clientInfo: { name: 'raw', version: '1.0.0' },
});

/** A client that sends just what the test says, in any revision. It reads from the wire. */
export async function connectRawPeer(revision: string, { transport, wire, cut, sessionStream }) {
  let requests = 0;
  const peer = {
    wire,
    vanish: cut,
    // An HTTP transport throws for a refusal, which is on the wire all the same.
    send: (message) => transport.send(message).catch(() => {}),
    notify: (method: string, params?) => peer.send({ jsonrpc: '2.0', method, params }),
    /** Sends a request, and gives its id. */
    begin(method: string, params?) {
      peer.send(requestMessage(revision, ++requests, method, params));
      return requests;
    },
    async ask(method: string, params?) {
      const { result, error } = await wire.answerTo(peer.begin(method, params));
      return error ? { error } : { result };
    },
  };

  await transport.start();
  if (revision !== MODERN) {
    const { result } = await peer.ask('initialize', initializeParams(revision));
    transport.setProtocolVersion?.(result.protocolVersion);
    await peer.notify('notifications/initialized');
    await sessionStream;
  }
  return peer;
}
