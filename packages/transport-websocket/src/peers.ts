import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Endpoint, Gate } from '@mcp-resources/server/transport';
import { WebSocketServer } from 'ws';
import { authorizationOf, denial, SUBPROTOCOL, turnAway } from './handshake.ts';
import type { Settings } from './options.ts';
import { Peer } from './peer.ts';

/** The clients of one listener: admits them, checks that they live, and sees them off. */
export class Peers {
  readonly #endpoint: Endpoint;
  readonly #settings: Settings;
  readonly #upgrader: WebSocketServer;
  readonly #heartbeat: NodeJS.Timeout;
  /** Sockets whose token is being checked. */
  readonly #applicants = new Set<Socket>();
  readonly #peers = new Set<Peer>();
  #onEmpty: (() => void) | undefined;

  constructor(endpoint: Endpoint, settings: Settings) {
    this.#endpoint = endpoint;
    this.#settings = settings;
    this.#upgrader = new WebSocketServer({
      noServer: true,
      clientTracking: false,
      maxPayload: endpoint.limits.messageSize,
      handleProtocols: () => SUBPROTOCOL,
    });
    // Pongs that came while the process was busy are read before anyone is judged.
    this.#heartbeat = setInterval(() => setImmediate(() => this.#beat()), settings.heartbeatMs);
    this.#heartbeat.unref();
  }

  async admit(gate: Gate, request: IncomingMessage, socket: Socket, head: Buffer): Promise<void> {
    // Node has taken its own listener off, and `ws` has yet to add one.
    socket.on('error', () => socket.destroy());
    const { host = '', origin } = request.headers;
    this.#applicants.add(socket);
    const found =
      gate.checkSource(host, origin) ??
      (await gate.identify(authorizationOf(request), host, this.#settings.path));
    if (!this.#applicants.delete(socket)) return;
    if ('status' in found) {
      turnAway(socket, found);
      return;
    }
    this.#upgrader.handleUpgrade(request, socket, head, (webSocket) => {
      const peer = new Peer(webSocket, socket, this.#endpoint, found);
      this.#peers.add(peer);
      webSocket.on('close', () => this.#forget(peer));
    });
  }

  async close(): Promise<void> {
    clearInterval(this.#heartbeat);
    for (const socket of this.#applicants) {
      turnAway(socket, denial(503, 'The server is shutting down'));
    }
    this.#applicants.clear();
    if (this.#peers.size === 0) return;

    const deadline = setTimeout(() => {
      for (const peer of this.#peers) peer.cutOff();
    }, this.#settings.closeTimeoutMs);
    await new Promise<void>((resolve) => {
      this.#onEmpty = resolve;
      for (const peer of this.#peers) peer.windDown();
    });
    clearTimeout(deadline);
  }

  #beat(): void {
    for (const peer of this.#peers) peer.beat();
  }

  #forget(peer: Peer): void {
    this.#peers.delete(peer);
    if (this.#peers.size === 0) this.#onEmpty?.();
  }
}
