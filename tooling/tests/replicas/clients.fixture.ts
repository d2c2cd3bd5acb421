import { createInterface } from 'node:readline';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as HttpTransportV1 } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { WebSocketClientTransport } from '@modelcontextprotocol/sdk/client/websocket.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, onTestFinished, vi } from 'vitest';
import { WebSocket } from 'ws';
import { eventually } from './backplane-contract.fixture.ts';

/** The 2.x client on revision 2026-07-28, the same in its legacy mode, and the 1.x client. */
export const KINDS = ['modern', 'legacy', 'v1'] as const;
type Kind = (typeof KINDS)[number];

const reconnectionOptions = {
  initialReconnectionDelay: 50,
  maxReconnectionDelay: 200,
  reconnectionDelayGrowFactor: 1.5,
  maxRetries: 1000,
};

export async function connect(kind: Kind, transport) {
  const info = { name: kind, version: '1.0.0' };
  const capabilities = { elicitation: {} };
  const mode = kind === 'modern' ? { pin: '2026-07-28' } : 'legacy';
  const client =
    kind === 'v1'
      ? new ClientV1(info, { capabilities })
      : new Client(info, { capabilities, versionNegotiation: { mode } });
  client.setRequestHandler(
    kind === 'v1' ? ElicitRequestSchema : 'elicitation/create',
    ({ params }) => ({
      action: 'accept',
      content: { answer: params.message.toUpperCase() },
    }),
  );

  /** The URI of each update, the data of each log message, and `list` for each list change. */
  const heard: string[] = [];
  client.fallbackNotificationHandler = async ({ method, params }) => {
    if (method === 'notifications/resources/list_changed') heard.push('list');
    else if (params?.uri ?? params?.data) heard.push(params.uri ?? params.data);
  };
  await client.connect(transport);
  onTestFinished(() => client.close());

  return {
    kind,
    client,
    transport,
    heard,
    read: async (uri, options?) => (await client.readResource({ uri }, options)).contents[0].text,
    async subscribe(...uris: string[]) {
      if (kind === 'modern')
        return client.listen({ resourceSubscriptions: uris, resourcesListChanged: true });
      for (const uri of uris) await client.subscribeResource({ uri });
    },
  };
}

export function httpTransport(kind: Kind, { url }) {
  const Transport = kind === 'v1' ? HttpTransportV1 : StreamableHTTPClientTransport;
  return new Transport(new URL(url), { reconnectionOptions });
}

/** Connects through the balancer. A legacy client also has its stream open by the time this resolves. */
export async function connectByHttp(kind: Kind, balancer) {
  const streams = () =>
    balancer.served.filter(({ what, status }) => what === 'GET' && status === 200);
  const before = streams().length;
  const user = await connect(kind, httpTransport(kind, balancer));
  if (kind !== 'modern') await eventually(() => expect(streams()).toHaveLength(before + 1));
  return { ...user, streamReplica: streams()[before]?.replica };
}

export function connectByWebSocket(kind: Kind, replica) {
  vi.stubGlobal('WebSocket', WebSocket);
  return connect(kind, new WebSocketClientTransport(new URL(replica.webSocket)));
}

/** The official stdio transports insist on starting the process, and the replica is running already. */
export function connectByStdio(kind: Kind, { process: { stdin, stdout } }) {
  const transport = {
    async start() {
      createInterface({ input: stdout }).on('line', (line) =>
        transport.onmessage(JSON.parse(line)),
      );
    },
    send: async (message) => void stdin.write(`${JSON.stringify(message)}\n`),
    close: async () => transport.onclose(),
  };
  return connect(kind, transport);
}
