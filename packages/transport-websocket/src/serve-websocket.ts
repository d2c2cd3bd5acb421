import { createServer } from 'node:http';
import type { ResourceServer } from '@mcp-resources/server';
import { createGate } from '@mcp-resources/server/transport';
import { answerPlainly, listen, ownHosts, stopListening, urlOf } from './listening.ts';
import { type ServeWebSocketOptions, settingsOf } from './options.ts';
import { Peers } from './peers.ts';
import { type Guest, sharingOf } from './sharing.ts';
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
  const { path } = settings;
  const isShared = options.httpServer !== undefined;
  const httpServer = options.httpServer ?? createServer();
  const sharing = sharingOf(httpServer);

  const {
    allowedHosts = sharing?.options.allowedHosts,
    allowedOrigins = sharing?.options.allowedOrigins,
    protectedResource = endpoint.authenticate && sharing?.options.protectedResource,
  } = options;
  let gate = createGate(endpoint, { allowedHosts, allowedOrigins, protectedResource });
  const admitOwnHost = () => {
    const hosts = [...(allowedHosts ?? []), ...ownHosts(httpServer)];
    gate = createGate(endpoint, { allowedHosts: hosts, allowedOrigins, protectedResource });
  };
  admitOwnHost();

  const release = claimUpgrades(httpServer, path, (request, socket, head) => {
    peers.admit(gate, request, socket, head).catch((error) => {
      endpoint.report(error);
      socket.destroy();
    });
  });
  const peers = new Peers(endpoint, settings);
  const starting = isShared ? undefined : listen(httpServer, options.port, options.host);

  let closed: Promise<void> | undefined;
  const shutDown = async () => {
    release();
    sharing?.guests.delete(guest);
    httpServer.off('listening', admitOwnHost).off('close', close);
    if (!httpServer.listening) await Promise.allSettled([starting]);
    await Promise.all([peers.close(), isShared ? undefined : stopListening(httpServer)]);
    unregister();
  };
  const close = () => {
    closed ??= shutDown();
    return closed;
  };
  const guest: Guest = {
    hasMetadata: (target) => gate.hasMetadata(target, path),
    answer: (request, response) => answerPlainly(gate, path, request, response),
    close,
  };
  const unregister = endpoint.onClose(close);
  sharing?.guests.add(guest);
  httpServer.on('listening', admitOwnHost).on('close', close);

  try {
    await starting;
    if (closed) throw new Error('The server was closed before the WebSocket could start');
  } catch (error) {
    await close();
    throw error;
  }
  if (!isShared) httpServer.on('request', guest.answer).on('error', endpoint.report);

  let url = httpServer.listening ? urlOf(httpServer, path) : undefined;
  return {
    get url() {
      url ??= urlOf(httpServer, path);
      return url;
    },
    close,
  };
}
