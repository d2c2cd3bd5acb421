import type { ResourceServer } from '@mcp-resources/server';
import { createGate } from '@mcp-resources/server/transport';
import { listen, stopListening, urlOf } from './listening.ts';
import { type ServeWebSocketOptions, settingsOf } from './options.ts';
import { Peers } from './peers.ts';
import { claimUpgrades } from './upgrades.ts';

/** A running WebSocket endpoint. */
export interface WebSocketListener {
  /** The URL of the endpoint. A shared server has to be listening before you read it. */
  readonly url: string;
  /** Stops accepting, ends subscriptions gracefully, and waits for requests in flight. */
  close(): Promise<void>;
}

/** Serves clients of both eras over WebSocket, until it, the server or a shared `serveHttp` is closed. */
export async function serveWebSocket(
  server: ResourceServer,
  options: ServeWebSocketOptions,
): Promise<WebSocketListener> {
  const { endpoint } = server;
  const settings = settingsOf(options);
  const gate = createGate(endpoint, options);
  const shared = options.httpServer;
  const httpServer = shared ?? (await listen(gate, settings.path, options.port, options.host));
  if (!shared) httpServer.on('error', (error) => endpoint.report(error));

  const release = claimUpgrades(httpServer, settings.path, (request, socket, head) => {
    peers.admit(request, socket, head).catch((error) => {
      endpoint.report(error);
      socket.destroy();
    });
  });
  const peers = new Peers(endpoint, gate, settings);

  let closed: Promise<void> | undefined;
  const shutDown = async () => {
    release();
    httpServer.off('closing', close).off('close', close);
    await Promise.all([peers.close(), shared ? undefined : stopListening(httpServer)]);
    unregister();
  };
  const close = () => {
    closed ??= shutDown();
    return closed;
  };
  const unregister = endpoint.onClose(close);
  httpServer.on('closing', close).on('close', close);

  let url = httpServer.listening ? urlOf(httpServer, settings.path) : undefined;
  return {
    get url() {
      url ??= urlOf(httpServer, settings.path);
      return url;
    },
    close,
  };
}
