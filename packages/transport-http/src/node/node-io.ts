import type { IncomingMessage, ServerResponse } from 'node:http';
import { BUFFER_SIZE, pathOf } from '@mcp-resources/transport-shared';
import { Collector } from '../collector.ts';
import type { Body, HeaderMap, HttpIo, ResponseObserver } from '../http-io.ts';

/** A request with what Express and its kin add to it. */
type FrameworkRequest = IncomingMessage & { body?: unknown; originalUrl?: string };

/** A request of `node:http`, or one that imitates it: those of `node:http2` and of Fastify's `inject`. */
export class NodeIo implements HttpIo {
  readonly method: string;
  readonly #request: FrameworkRequest;
  readonly #response: ServerResponse;
  readonly #bodyTimeoutMs: number;
  readonly #parsedBody: unknown;
  #observer: ResponseObserver | undefined;
  #deadline: NodeJS.Timeout | undefined;
  /** Gets the body, for as long as one is being read. */
  #onBody: ((body: Body) => void) | undefined;

  constructor(
    request: FrameworkRequest,
    response: ServerResponse,
    bodyTimeoutMs: number,
    parsedBody: unknown = request.body,
  ) {
    this.method = request.method ?? '';
    this.#request = request;
    this.#response = response;
    this.#bodyTimeoutMs = bodyTimeoutMs;
    this.#parsedBody = parsedBody;
  }

  get path(): string {
    return pathOf(this.#request.originalUrl ?? this.#request.url);
  }

  header(name: string): string | undefined {
    const headers = this.#request.headers as Record<string, string | undefined>;
    return name === 'host' ? (headers[':authority'] ?? headers.host) : headers[name];
  }

  observe(observer: ResponseObserver): void {
    this.#observer = observer;
    // The client may have left while a framework was busy with the request.
    if (this.#response.destroyed) observer.finished();
    this.#response.on('close', () => {
      clearTimeout(this.#deadline);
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
    this.#awaitBody();
    request.on('data', (chunk: Buffer | string) => {
      const bytes = typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
      if (this.#onBody && !collector.add(bytes)) this.#deliver({ fault: 'too-large' });
    });
    request.on('end', () => {
      clearTimeout(this.#deadline);
      this.#deliver(collector.take());
    });
  }

  respond(status: number, headers: HeaderMap, body = ''): boolean {
    const request = this.#request;
    if (!this.#writeHead(status, headers, body)) return true;
    if (request.complete || request.readableEnded) this.#response.end(body);
    else this.#answerEarly(body);
    return this.#response.writableLength === 0;
  }

  start(status: number, headers: HeaderMap, whole?: string): void {
    if (!this.#writeHead(status, headers, whole)) return;
    this.#response.on('drain', () => this.#observer?.drained());
  }

  write(text: string): boolean {
    const response = this.#response;
    if (response.writableEnded) return true;
    return response.write(text) || response.writableLength < BUFFER_SIZE;
  }

  end(): void {
    const response = this.#response;
    if (response.writableEnded) return;
    // A closing server drops a connection whose response has ended, even with bytes still to send.
    if (response.writableNeedDrain) response.write('', () => response.end());
    else response.end();
  }

  destroy(): void {
    this.#response.destroy();
  }

  #awaitBody(): void {
    this.#deadline ??= setTimeout(() => {
      const { socket } = this.#request;
      this.#deliver({ fault: 'too-slow' });
      // On HTTP/2 the socket stands for this request's stream, and an imitation may lack the method.
      this.#response.end(() => socket.destroy?.());
    }, this.#bodyTimeoutMs).unref();
  }

  #deliver(body: Body): void {
    const done = this.#onBody;
    this.#onBody = undefined;
    done?.(body);
  }

  /** Fails where a framework has answered in our place, as its time-out would. */
  #writeHead(status: number, headers: HeaderMap, whole: string | undefined): boolean {
    if (this.#response.headersSent) return false;
    if (whole !== undefined && status !== 204) {
      headers['content-length'] = String(Buffer.byteLength(whole));
    }
    if ((status === 408 || status === 413) && this.#request.httpVersionMajor === 1) {
      headers.connection = 'close';
    }
    this.#response.writeHead(status, headers);
    return true;
  }

  /** Closing on a client that is still sending would lose the answer, so the rest is let run out. */
  #answerEarly(body: string): void {
    this.#onBody = undefined;
    this.#awaitBody();
    if (body) this.#response.write(body);
    else this.#response.flushHeaders();
    this.#request.on('end', () => this.#response.end()).resume();
  }
}

function asBody(parsed: unknown, limit: number): Body {
  if (parsed === undefined) return { fault: 'consumed' };
  if (typeof parsed !== 'string' && !(parsed instanceof Uint8Array)) return { parsed };
  return Buffer.byteLength(parsed) > limit ? { fault: 'too-large' } : parsed;
}
