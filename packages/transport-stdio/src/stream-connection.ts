import { finished, type Readable, Transform, type Writable } from 'node:stream';
import { ErrorCode } from '@mcp-resources/protocol/constants';
import type { Connection, Endpoint } from '@mcp-resources/server/transport';
import { divertStdout } from './divert-stdout.ts';
import { LineReader, NOT_UTF8, type OVERSIZED } from './line-reader.ts';
import { LineWriter } from './line-writer.ts';

/** The options of `serveStdio`. */
export interface ServeStdioOptions {
  /** Where the client's messages come from. Default: standard input. */
  readonly input?: Readable;
  /** Where the server's messages go. It is closed with the connection. Default: standard output, which is not. */
  readonly output?: Writable;
  /** How long `close` waits for requests in flight, and for the client to read. Default: 5 seconds. */
  readonly closeTimeoutMs?: number;
  /**
   * The most bytes that the client takes in one message. A larger answer becomes an error.
   * Default: just under 10 MiB, past which the official clients hang up.
   */
  readonly maxResponseSize?: number;
}

/** The ways in which a stream says that the other side has gone, which is no fault. */
const HANG_UPS = new Set(['EPIPE', 'ECONNRESET', 'EOF', 'ERR_STREAM_PREMATURE_CLOSE']);

const outputsInUse = new WeakSet<Writable>();

/** Joins a pair of streams to a server, from the first line to the last. */
export class StreamConnection {
  readonly closed: Promise<void>;
  readonly #endpoint: Endpoint;
  readonly #input: Readable;
  readonly #output: Writable;
  readonly #closeTimeoutMs: number;
  readonly #reader: LineReader;
  readonly #writer: LineWriter;
  readonly #connection: Connection;
  readonly #cleanUps: (() => void)[] = [];
  #deadline: NodeJS.Timeout | undefined;
  #inputEnded = false;
  #released = false;

  constructor(endpoint: Endpoint, options: Required<ServeStdioOptions>) {
    const { input, output, closeTimeoutMs, maxResponseSize } = options;
    if (outputsInUse.has(output)) {
      throw new Error('A server is already being served on this output stream');
    }
    this.#endpoint = endpoint;
    this.#input = input;
    this.#output = output;
    this.#closeTimeoutMs = closeTimeoutMs;
    this.closed = new Promise((resolve) => this.#cleanUps.push(resolve));
    this.#reader = new LineReader(endpoint.limits.messageSize);
    this.#writer = new LineWriter(output, () => {
      this.#connection.resume();
      this.#serveLines();
    });
    this.#connection = endpoint.connect({
      maxResponseSize,
      send: (json) => this.#writer.write(json),
      // A server that is already closed says so at once, before the rest is set up.
      close: () => process.nextTick(() => this.#writer.finish(() => this.#release())),
    });

    outputsInUse.add(output);
    if (output === process.stdout) this.#cleanUps.push(divertStdout());
    this.#cleanUps.push(endpoint.onClose(() => this.close()));

    // These stay attached, so that an error that comes late is not an uncaught one.
    finished(input, { writable: false }, (error) => this.#onInputEnd(error));
    finished(output, { readable: false }, (error) => this.#onOutputEnd(error));
    input.on('data', this.#onData).resume();
  }

  close(): Promise<void> {
    if (this.#released) return this.closed;
    this.#deadline ??= setTimeout(() => this.#cutOff(), this.#closeTimeoutMs);
    this.#connection.end();
    return this.closed;
  }

  readonly #onData = (chunk: Uint8Array | string): void => {
    this.#reader.push(chunk);
    this.#serveLines();
  };

  /** Stops between lines while the output is full: one chunk can ask for a great deal. */
  #serveLines(): void {
    while (!this.#released) {
      if (this.#writer.full) {
        this.#input.pause();
        return;
      }
      const line = this.#reader.next();
      if (line === undefined) {
        if (this.#inputEnded) this.#connection.end();
        else this.#input.resume();
        return;
      }
      if (typeof line === 'string') this.#connection.receive(line);
      else this.#refuse(line);
    }
  }

  #refuse(fault: typeof OVERSIZED | typeof NOT_UTF8): void {
    const { messageSize } = this.#endpoint.limits;
    const error =
      fault === NOT_UTF8
        ? { code: ErrorCode.ParseError, message: 'Parse error: the line is not valid UTF-8' }
        : {
            code: ErrorCode.InvalidRequest,
            message: `The message is over the limit of ${messageSize} bytes (limits.messageSize)`,
          };
    this.#writer.write(JSON.stringify({ jsonrpc: '2.0', error }));
  }

  #onInputEnd(error?: NodeJS.ErrnoException | null): void {
    // A socket is both streams, and its error is reported once.
    if (!Object.is(this.#input, this.#output)) this.#report(error);
    if (!error) this.#reader.end();
    this.#inputEnded = true;
    this.#serveLines();
  }

  #onOutputEnd(error?: NodeJS.ErrnoException | null): void {
    this.#report(error);
    this.#abort();
  }

  #report(error?: NodeJS.ErrnoException | null): void {
    if (error && !HANG_UPS.has(error.code ?? '')) this.#endpoint.report(error);
  }

  #cutOff(): void {
    const output = this.#output;
    if (output !== process.stdout && output.writableLength > 0) output.destroy();
    this.#abort();
  }

  #abort(): void {
    this.#connection.abort();
    this.#release();
  }

  #release(): void {
    if (this.#released) return;
    this.#released = true;
    clearTimeout(this.#deadline);
    const input = this.#input;
    const output = this.#output;
    outputsInUse.delete(output);
    input.off('data', this.#onData);
    // Standard input keeps the process alive unless paused. Any other must flow to reach its end.
    // Only a pause that follows a flow stops it reading.
    if (isStandardInput(input)) input.resume().pause();
    else input.resume();
    if (output === process.stdout) dispose(input);
    else output.end(() => dispose(input, output));
    for (const cleanUp of this.#cleanUps) cleanUp();
  }
}

/** Frees a socket whose client keeps its side open. A transform may hold what is yet to be read. */
function dispose(...streams: (Readable | Writable)[]): void {
  for (const stream of streams) {
    if (!isStandardInput(stream) && !(stream instanceof Transform)) stream.destroy();
  }
}

function isStandardInput(stream: object): boolean {
  return 'fd' in stream && stream.fd === 0;
}
