import type { Socket } from 'node:net';
import type {
  Caller,
  Channel,
  CloseReason,
  Connection,
  Endpoint,
} from '@mcp-resources/server/transport';
import type { WebSocket } from 'ws';

/** The bytes that may wait for a peer before its requests do too, and its updates start to merge. */
const BUFFER_SIZE = 64 * 1024;

const CLOSINGS: Record<CloseReason, [code: number, reason: string]> = {
  finished: [1000, ''],
  cancelled: [1000, ''],
  shutdown: [1001, 'The server is shutting down'],
  expired: [1008, 'The token has expired'],
};

/** One client's socket, as a channel of the server. */
export class Peer implements Channel {
  readonly #webSocket: WebSocket;
  readonly #socket: Socket;
  readonly #connection: Connection;
  /** Messages that had already been read when the buffer filled. */
  readonly #held: Buffer[] = [];
  #congested = false;
  #windingDown = false;
  /** How much the peer had sent at the last ping. */
  #readAtPing: number | undefined;

  constructor(webSocket: WebSocket, socket: Socket, endpoint: Endpoint, caller: Caller) {
    this.#webSocket = webSocket;
    this.#socket = socket;
    this.#connection = endpoint.connect(this, caller);
    webSocket.on('message', (data, isBinary) => this.#receive(data as Buffer, isBinary));
    // Pongs fill the buffer of a peer that never reads, like any other answer.
    webSocket.on('ping', () => this.#hasRoom());
    // An error is the peer's breach of the protocol, and `ws` has sent the close code for it.
    webSocket.on('error', () => this.#connection.abort());
    webSocket.on('close', () => this.#connection.abort());
    socket.on('drain', () => this.#drained());
  }

  send(json: string): boolean {
    if (this.#socket.writableCorked === 0) {
      // All that one tick sends leaves in one write.
      this.#socket.cork();
      process.nextTick(uncork, this.#socket);
    }
    this.#webSocket.send(json);
    return this.#hasRoom();
  }

  close(reason: CloseReason): void {
    this.#hangUp(...CLOSINGS[this.#windingDown && reason === 'finished' ? 'shutdown' : reason]);
  }

  /** Pings the peer, or drops it if it has shown no life since the last ping. */
  beat(): void {
    if (this.#socket.bytesRead === this.#readAtPing) {
      this.cutOff();
      return;
    }
    this.#readAtPing = this.#socket.bytesRead;
    this.#webSocket.ping();
  }

  /** Ends subscriptions gracefully, lets requests in flight finish, and then closes. */
  windDown(): void {
    this.#windingDown = true;
    this.#connection.end();
  }

  cutOff(): void {
    this.#connection.abort();
    this.#webSocket.terminate();
  }

  #receive(data: Buffer, isBinary: boolean): void {
    if (isBinary) {
      this.#connection.abort();
      this.#hangUp(1003, 'Send each message as a text frame');
    } else if (this.#congested) this.#held.push(data);
    else this.#connection.receive(data.toString());
  }

  #hasRoom(): boolean {
    const socket = this.#socket;
    if (!this.#congested && socket.writableNeedDrain && socket.writableLength >= BUFFER_SIZE) {
      this.#congested = true;
      this.#webSocket.pause();
    }
    return !this.#congested;
  }

  #drained(): void {
    if (!this.#congested) return;
    this.#congested = false;
    // Its pong could not be read meanwhile, but a peer that takes what we send is alive.
    this.#readAtPing = undefined;
    this.#connection.resume();
    while (!this.#congested && this.#held.length > 0) {
      this.#connection.receive(String(this.#held.shift()));
    }
    if (!this.#congested) this.#webSocket.resume();
  }

  #hangUp(code: number, reason: string): void {
    this.#held.length = 0;
    this.#webSocket.close(code, reason);
  }
}

function uncork(socket: Socket): void {
  socket.uncork();
}
