import type { ResourceServer } from '@mcp-resources/server';
import type { ReplyChannel } from '@mcp-resources/server/transport';

/** Makes a request, as the HTTP transport would, and checks that it succeeds. */
function call(start: (channel: ReplyChannel) => void): Promise<void> {
  return new Promise((resolve, reject) => {
    start({
      send: () => true,
      reply: (json) => ('result' in JSON.parse(json) ? resolve() : reject(new Error(json))),
      close: (reason) => reject(new Error(`No answer: ${reason}`)),
    });
  });
}

export type Session = (method: string, params: object) => Promise<void>;

/** Opens a legacy HTTP session, without the cost of HTTP. */
export async function openSession({ endpoint: { sessions } }: ResourceServer): Promise<Session> {
  let sessionId = '';
  let requests = 0;
  const request = (method: string, params: object) => ({
    jsonrpc: '2.0',
    id: ++requests,
    method,
    params,
  });
  const hello = request('initialize', {
    protocolVersion: '2025-11-25',
    capabilities: { elicitation: {} },
    clientInfo: { name: 'bench', version: '1.0.0' },
  });
  await call((channel) =>
    sessions.open(hello, channel, {}, (id) => {
      sessionId = id;
    }),
  );
  return (method, params) =>
    call((channel) => sessions.exchange(sessionId, request(method, params), channel, {}));
}
