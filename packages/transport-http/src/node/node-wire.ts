import type { IncomingMessage, ServerResponse } from 'node:http';
import {
  type Body,
  type HeaderMap,
  STREAM_BUFFER_SIZE,
  type Wire,
  type WireObserver,
} from '../wire.ts';
import type { Deadline, Deadlines, Waiter } from './deadlines.ts';

/** A request with what Express and its kin add to it. */
type FrameworkRequest = IncomingMessage & { body?: unknown; originalUrl?: string };

/** The path of a request's target. */
export function pathOf(url = ''): string {
  const query = url.indexOf('?');
  return query < 0 ? url : url.slice(0, query);
}

/** A wire straight on `node:http`. */
export class NodeWire implements Wire, Waiter {
  readonly method: string;
  readonly #request: FrameworkRequest;
  readonly #response: ServerResponse;
  readonly #deadlines: Deadlines;
  readonly #parsedBody: unknown;
  #observer: WireObserver | undefined;
  #deadline: Deadline | undefined;
  /** Gets the body, for as long as one is being read. */
  #onBody: ((body: Body) => void) | undefined;

  constructor(
    request: FrameworkRequest,
    response: ServerResponse,
    deadlines: Deadlines,
    parsedBody: unknown = request.body,
  ) {
    this.method = request.method ?? '';
    this.#request = request;
    this.#response = response;
    this.#deadlines = deadlines;
    this.#parsedBody = parsedBody;
  }

  get path(): string {
    return pathOf(this.#request.originalUrl ?? this.#request.url);
  }

  header(name: string): string | undefined {
    return this.#request.headers[name] as string | undefined;
  }

  observe(observer: WireObserver): void {
    this.#observer = observer;
    // The client may have left while a framework was busy with the request.
    if (this.#response.destroyed) observer.finished();
    this.#response.on('close', () => {
      this.#deadlines.cancel(this.#deadline);
      observer.finished();
    });
  }

  readBody(limit: number, done: (body: Body) => void): void {
    const request = this.#request;
    if (request.readableEnded) {
      done(asBody(this.#parsedBody));
      return;
    }
    let chunks: Buffer[] = [];
    let size = 0;
    this.#onBody = done;
    this.#deadline ??= this.#deadlines.start(this);
    request.on('data', (chunk: Buffer | string) => {
      const bytes = typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
      size += bytes.length;
      if (size > limit) this.#deliver({ fault: 'too-large' });
      if (this.#onBody) chunks.push(bytes);
    });
    request.on('end', () => {
      const bytes = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
      // These listeners live as long as a stream does, and its body should not.
      chunks = [];
      this.#deadlines.cancel(this.#deadline);
      this.#deliver(bytes);
    });
  }

  timedOut(): void {
    this.#deliver({ fault: 'too-slow' });
    this.#request.socket.destroySoon();
  }

  respond(status: number, headers: HeaderMap, body = ''): void {
    if (status !== 204) headers['content-length'] = String(Buffer.byteLength(body));
    if (status === 408 || status === 413) headers.connection = 'close';
    if (!this.#writeHead(status, headers)) return;
    if (this.#request.complete) this.end(body);
    else this.#answerEarly(body);
  }

  startStream(headers: HeaderMap): void {
    if (!this.#writeHead(200, headers)) return;
    this.#response.on('drain', () => this.#observer?.drained());
  }

  write(text: string): boolean {
    const response = this.#response;
    if (response.writableEnded) return true;
    return response.write(text) || response.writableLength < STREAM_BUFFER_SIZE;
  }

  end(text: string): void {
    const response = this.#response;
    if (response.writableEnded) return;
    // A closing server drops a connection whose response has ended, even with bytes still to send.
    if (text.length < STREAM_BUFFER_SIZE && !response.writableNeedDrain) response.end(text);
    else response.write(text, () => response.end());
  }

  destroy(): void {
    this.#response.destroy();
  }

  #deliver(body: Body): void {
    const done = this.#onBody;
    this.#onBody = undefined;
    done?.(body);
  }

  /** Fails where a framework has answered in our place, as its time-out would. */
  #writeHead(status: number, headers: HeaderMap): boolean {
    if (this.#response.headersSent) return false;
    this.#response.writeHead(status, headers);
    return true;
  }

  /** Closing on a client that is still sending would lose the answer, so the rest is let run out. */
  #answerEarly(body: string): void {
    this.#onBody = undefined;
    this.#deadline ??= this.#deadlines.start(this);
    this.#response.write(body);
    this.#request.on('end', () => this.#response.end()).resume();
  }
}

function asBody(parsed: unknown): Body {
  if (parsed === undefined) return { fault: 'consumed' };
  return typeof parsed === 'string' || parsed instanceof Uint8Array ? parsed : { parsed };
}
