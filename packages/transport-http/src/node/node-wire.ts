import type { IncomingMessage, ServerResponse } from 'node:http';
import { Collector } from '../collector.ts';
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

/** The path of a request's target, which may be a whole URL. */
export function pathOf(url = ''): string {
  if (url[0] !== '/' && URL.canParse(url)) return new URL(url).pathname;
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
      done(asBody(this.#parsedBody, limit));
      return;
    }
    const collector = new Collector(limit);
    this.#onBody = done;
    this.#deadline ??= this.#deadlines.start(this);
    request.on('data', (chunk: Buffer | string) => {
      const bytes = typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
      if (this.#onBody && !collector.add(bytes)) this.#deliver({ fault: 'too-large' });
    });
    request.on('end', () => {
      this.#deadlines.cancel(this.#deadline);
      this.#deliver(collector.take());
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

function asBody(parsed: unknown, limit: number): Body {
  if (parsed === undefined) return { fault: 'consumed' };
  if (typeof parsed !== 'string' && !(parsed instanceof Uint8Array)) return { parsed };
  return Buffer.byteLength(parsed) > limit ? { fault: 'too-large' } : parsed;
}
