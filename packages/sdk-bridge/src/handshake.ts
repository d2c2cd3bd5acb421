import type { ClientCapabilities } from '@mcp-resources/protocol';
import { LEGACY_REVISIONS, MetaKey, MODERN_REVISION } from '@mcp-resources/protocol/constants';
import type { Client } from '@mcp-resources/server';
import type { Transport } from '@modelcontextprotocol/server';
import type { StdioServerHandle } from '@modelcontextprotocol/server/stdio';
import type { Fields, Link } from './link.ts';
import type { LowLevelServer, SdkServer } from './sdk-server.ts';

/** What an instance was opened as. */
export interface Agreement {
  readonly isModern: boolean;
  /** Whether it wants to be told of subscriptions. */
  readonly subscribes: boolean;
}

/** Connects an instance in the client's era, or for SDK 1.x in the only one that it has. */
export async function handshake(
  { outer, inner }: SdkServer,
  link: Link,
  revision: string,
  client: Client,
): Promise<Agreement> {
  const isModernClient = revision === MODERN_REVISION;
  const isModern = isModernClient && inner.getNegotiatedProtocolVersion !== undefined;
  if (isModern) await makeModern(inner);
  await outer.connect(link as never);
  if (isModern) return { isModern, subscribes: false };

  const { capabilities } = await link.request({
    method: 'initialize',
    params: {
      protocolVersion: isModernClient ? LEGACY_REVISIONS[0] : revision,
      clientInfo: infoOf(client),
      // A modern client is asked by running the handler again, which this one was not written for.
      capabilities: capabilitiesOf(client, !isModernClient),
    },
  });
  link.post({ method: 'notifications/initialized' });
  // Answered after `oninitialized` has run, in which servers add what depends on the client.
  await link.request({ method: 'ping', params: {} });
  return { isModern, subscribes: Object(capabilities).resources?.subscribe === true };
}

/** What each request to a modern instance carries in `_meta`. */
export function envelope(client: Client, mayAsk: boolean): Fields {
  return {
    [MetaKey.ProtocolVersion]: MODERN_REVISION,
    [MetaKey.ClientCapabilities]: capabilitiesOf(client, mayAsk),
    ...(client.name !== undefined && { [MetaKey.ClientInfo]: infoOf(client) }),
  };
}

/** The modern envelope, and a tie to a task, under which the SDK would queue its answer for ever. */
const UNSENT_KEYS: readonly string[] = [
  MetaKey.ProtocolVersion,
  MetaKey.ClientCapabilities,
  MetaKey.ClientInfo,
  MetaKey.LogLevel,
  MetaKey.RelatedTask,
];

/** Parameters as a legacy client would have sent them. */
export function asLegacy({ _meta, ...params }: Fields): Fields {
  const own = Object.entries(_meta ?? {}).filter(([key]) => !UNSENT_KEYS.includes(key));
  return own.length > 0 ? { ...params, _meta: Object.fromEntries(own) } : params;
}

const infoOf = ({ name = 'unknown', version = 'unknown' }: Client) => ({ name, version });

/** The client's capabilities, less those that cannot be used through the bridge. */
function capabilitiesOf({ capabilities }: Client, mayAsk: boolean): ClientCapabilities {
  const { elicitation, sampling, roots, ...rest } = capabilities;
  const entries = Object.entries(mayAsk ? capabilities : rest);
  return Object.fromEntries(entries.filter(([name]) => name !== 'tasks'));
}

/**
 * Only the SDK's own entry points can put an instance into the modern era, and they pass on neither
 * the caller nor every change. So one of them opens the instance, and lets go of it again.
 */
async function makeModern(server: LowLevelServer): Promise<void> {
  const { serveStdio } = await import('@modelcontextprotocol/server/stdio').catch((cause) => {
    throw new Error(
      'Install @modelcontextprotocol/server beside the bridge, to mount a 2.x server',
      { cause },
    );
  });
  const _meta = envelope({ name: undefined, version: undefined, capabilities: {} }, false);
  const entry = await new Promise<StdioServerHandle>((resolve, onerror) => {
    const transport: Transport = {
      start: async () => {},
      close: async () => {},
      send: async () => resolve(handle),
    };
    const handle = serveStdio(() => server as never, { transport, onerror });
    transport.onmessage?.({ jsonrpc: '2.0', id: 0, method: 'server/discover', params: { _meta } });
  });

  const { onclose } = server;
  server.onclose = undefined;
  await entry.close();
  server.onclose = onclose;
}
