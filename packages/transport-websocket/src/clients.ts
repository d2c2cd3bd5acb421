import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import type { Endpoint, Gate } from '@mcp-resources/server/transport';
import { OpenChannels, oneCopy } from '@mcp-resources/transport-shared';
import { WebSocketServer } from 'ws';
import { authorizationOf, denial, SUBPROTOCOL, turnAway } from './handshake.ts';
import type { Settings } from './options.ts';
import { SocketChannel } from './socket-channel.ts';

/** The clients of one endpoint: lets them in, checks that they live, and sees them off. */
export class Clients {
  readonly #endpoint: Endpoint;
  readonly #settings: Settings;
  readonly #upgrader: WebSocketServer;
  readonly #heartbeat: NodeJS.Timeout;
  /** Sockets whose token is being checked. */
  readonly #applicants = new Set<Socket>();
  readonly #channels = new OpenChannels<SocketChannel>();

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

  async accept(gate: Gate, request: IncomingMessage, socket: Socket, head: Buffer): Promise<void> {
    // Node has taken its own error handler off, and `ws` has yet to add one.
    socket.on('error', () => socket.destroy());
    const { host = '', origin } = request.headers;
    this.#applicants.add(socket);
    const found =
      gate.checkSource(host, oneCopy(origin)) ??
      (await gate.identify(authorizationOf(request), host, this.#settings.path));
    if (!this.#applicants.delete(socket)) return;
    if ('status' in found) {
      turnAway(socket, found);
      return;
    }
    this.#upgrader.handleUpgrade(request, socket, head, (webSocket) => {
      const channel = new SocketChannel(webSocket, socket, this.#endpoint, found);
      this.#channels.add(channel);
      webSocket.on('close', () => this.#channels.delete(channel));
    });
  }

  async close(): Promise<void> {
    clearInterval(this.#heartbeat);
    for (const socket of this.#applicants) {
      turnAway(socket, denial(503, 'The server is shutting down'));
    }
    this.#applicants.clear();
    await this.#channels.drain(this.#settings.closeTimeoutMs);
  }

  #beat(): void {
    for (const channel of this.#channels) channel.beat();
  }
}
