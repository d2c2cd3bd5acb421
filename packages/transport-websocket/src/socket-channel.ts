import type { Socket } from 'node:net';
import type {
  Caller,
  Channel,
  CloseReason,
  Connection,
  Endpoint,
} from '@mcp-resources/server/transport';
import { BUFFER_SIZE, SlicedWriter } from '@mcp-resources/transport-shared';
import type { WebSocket } from 'ws';

const CLOSINGS: Record<CloseReason, [code: number, reason: string]> = {
  finished: [1000, ''],
  cancelled: [1000, ''],
  shutdown: [1001, 'The server is shutting down'],
  expired: [1008, 'The token has expired or was revoked'],
};

/** One client's socket, as a channel of the server. */
export class SocketChannel implements Channel {
  index = 0;
  readonly #webSocket: WebSocket;
  readonly #socket: Socket;
  readonly #connection: Connection;
  readonly #writer = new SlicedWriter((slice, isLast) => this.#sendFragment(slice, isLast));
  /** Messages that had already been read when the buffer filled. */
  readonly #held: Buffer[] = [];
  #congested = false;
  #windingDown = false;
  /** Whether the client has taken anything since the last ping, as far as a full buffer shows. */
  #hasTaken = true;
  #readAtPing = 0;

  constructor(webSocket: WebSocket, socket: Socket, endpoint: Endpoint, caller: Caller) {
    this.#webSocket = webSocket;
    this.#socket = socket;
    this.#connection = endpoint.connect(this, caller);
    webSocket.on('message', (data, isBinary) => this.#receive(data as Buffer, isBinary));
    // Pongs fill the buffer of a client that never reads, like any other answer.
    webSocket.on('ping', () => this.#hasRoom());
    // An error is the client's breach of the protocol, and `ws` has sent the close code for it.
    webSocket.on('error', () => this.#connection.abort());
    webSocket.on('close', () => this.#connection.abort());
    socket.on('drain', () => this.#drained());
  }

  send(json: string): boolean {
    this.#writer.write(json);
    return !this.#congested;
  }

  close(reason: CloseReason): void {
    this.#hangUp(...CLOSINGS[this.#windingDown && reason === 'finished' ? 'shutdown' : reason]);
  }

  /** Pings the client, or drops it if it has shown no life since the last ping. */
  beat(): void {
    const { bytesRead } = this.#socket;
    // Sending does not excuse a client that reads nothing.
    if (!this.#hasTaken && (this.#congested || bytesRead === this.#readAtPing)) {
      this.cutOff();
      return;
    }
    this.#hasTaken = false;
    this.#readAtPing = bytesRead;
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

  #sendFragment(text: string, fin: boolean): boolean {
    if (this.#socket.writableCorked === 0) {
      // All that one tick sends leaves in one write.
      this.#socket.cork();
      process.nextTick(uncork, this.#socket);
    }
    this.#webSocket.send(text, { fin });
    return this.#hasRoom();
  }

  #hasRoom(): boolean {
    const socket = this.#socket;
    if (!this.#congested && socket.writableNeedDrain && socket.writableLength >= BUFFER_SIZE) {
      this.#congested = true;
      this.#hasTaken = true;
      this.#webSocket.pause();
    }
    return !this.#congested;
  }

  #drained(): void {
    if (!this.#congested) return;
    this.#congested = false;
    // Its pong could not be read meanwhile, but a client that takes what we send is alive.
    this.#hasTaken = true;
    this.#writer.resume();
    if (this.#congested) return;
    this.#connection.resume();
    while (!this.#congested && this.#held.length > 0) {
      this.#connection.receive(String(this.#held.shift()));
    }
    if (!this.#congested) this.#webSocket.resume();
  }

  #hangUp(code: number, reason: string): void {
    this.#held.length = 0;
    this.#writer.end(() => this.#webSocket.close(code, reason));
  }
}

function uncork(socket: Socket): void {
  socket.uncork();
}
