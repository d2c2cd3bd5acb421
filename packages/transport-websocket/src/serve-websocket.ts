import { createServer, type Server } from 'node:http';
import { Server as TlsServer } from 'node:tls';
import type { ResourceServer } from '@mcp-resources/server';
import { createGate } from '@mcp-resources/server/transport';
import { checkAudience } from '@mcp-resources/transport-shared';
import {
  type Guest,
  listen,
  ownHosts,
  prepareToStop,
  sharingOf,
} from '@mcp-resources/transport-shared/node';
import { Clients } from './clients.ts';
import { type ServeWebSocketOptions, settingsOf } from './options.ts';
import { answerPlainly } from './plain-http.ts';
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
  const allowOwnHost = () => {
    const hosts = [...(allowedHosts ?? []), ...ownHosts(httpServer)];
    gate = createGate(endpoint, { allowedHosts: hosts, allowedOrigins, protectedResource });
  };
  allowOwnHost();

  const release = claimUpgrades(httpServer, path, (request, socket, head) => {
    clients.accept(gate, request, socket, head).catch((error) => {
      endpoint.report(error);
      socket.destroy();
    });
  });
  const clients = new Clients(endpoint, settings);
  const stop = isShared ? undefined : prepareToStop(httpServer, settings.closeTimeoutMs);
  const starting = isShared ? undefined : listen(httpServer, options.port, options.host);

  let closed: Promise<void> | undefined;
  const shutDown = async () => {
    release();
    sharing?.guests.delete(guest);
    httpServer.off('listening', allowOwnHost).off('close', close);
    if (!httpServer.listening) await Promise.allSettled([starting]);
    await Promise.all([clients.close(), stop?.()]);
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
  httpServer.on('listening', allowOwnHost).on('close', close);

  try {
    await starting;
    if (closed) throw new Error('The server was closed before the WebSocket could start');
  } catch (error) {
    await close();
    throw error;
  }
  if (!isShared) httpServer.on('request', guest.answer).on('error', endpoint.report);

  let url = httpServer.listening ? urlOf(httpServer, path) : undefined;
  if (!sharing) checkAudience(endpoint, options, gate, url);
  return {
    get url() {
      url ??= urlOf(httpServer, path);
      return url;
    },
    close,
  };
}

/** The URL at which this machine reaches `path` on a server. */
function urlOf(httpServer: Server, path: string): string {
  const bound = httpServer.address();
  if (bound === null) throw new Error('The WebSocket has no URL until httpServer is listening');
  if (typeof bound === 'string') return `ws+unix:${bound}:${path}`;
  return `${httpServer instanceof TlsServer ? 'wss' : 'ws'}://${ownHosts(httpServer)[0]}${path}`;
}
