import { BUFFER_SIZE } from '@mcp-resources/transport-shared';
import { onSocketClose } from './adapter-socket.ts';
import { Collector } from './collector.ts';
import type { Body, HeaderMap, HttpIo, ResponseObserver } from './http-io.ts';

const encoder = new TextEncoder();

// Nobody reads this response, but the runtime waits for one. It is the status that proxies log.
const CLIENT_LEFT = 499;

export type ResponseParts = ConstructorParameters<typeof Response>;

/** A web-standard `Request`, and the `Response` to it. */
export class FetchIo implements HttpIo {
  readonly method: string;
  readonly #request: Request;
  readonly #resolve: (response: ResponseParts) => void;
  readonly #bodyTimeoutMs: number;
  #observer: ResponseObserver | undefined;
  #stream: ReadableStreamDefaultController<Uint8Array> | undefined;
  #forgetSocket: (() => void) | undefined;

  constructor(request: Request, resolve: (response: ResponseParts) => void, bodyTimeoutMs: number) {
    this.method = request.method;
    this.#request = request;
    this.#resolve = resolve;
    this.#bodyTimeoutMs = bodyTimeoutMs;
  }

  get path(): string {
    return new URL(this.#request.url).pathname;
  }

  header(name: string): string | undefined {
    const value = this.#request.headers.get(name) ?? undefined;
    // HTTP/2 has no Host header, nor has a request that was built in code.
    if (value !== undefined || name !== 'host' || !URL.canParse(this.#request.url)) return value;
    return new URL(this.#request.url).host;
  }

  observe(observer: ResponseObserver): void {
    this.#observer = observer;
    const { signal } = this.#request;
    if (signal.aborted) this.#clientLeft();
    else signal.addEventListener('abort', () => this.#clientLeft());
  }

  readBody(limit: number, done: (body: Body) => void): void {
    const { body, bodyUsed } = this.#request;
    if (bodyUsed || body?.locked) done({ fault: 'consumed' });
    else if (!body) done('');
    else collect(body, limit, this.#bodyTimeoutMs).then(done, () => this.#clientLeft());
  }

  respond(status: number, headers: HeaderMap, body?: string): boolean {
    this.#resolve([body, { status, headers }]);
    this.#finish();
    return true;
  }

  start(status: number, headers: HeaderMap): void {
    const body = new ReadableStream<Uint8Array>(
      {
        start: (controller) => {
          this.#stream = controller;
        },
        pull: () => this.#observer?.drained(),
        cancel: () => this.#finish(),
      },
      { highWaterMark: BUFFER_SIZE, size: (chunk) => chunk.byteLength },
    );
    this.#resolve([body, { status, headers }]);
    this.#forgetSocket = onSocketClose(this.#request, () => this.#clientLeft());
  }

  write(text: string): boolean {
    this.#stream?.enqueue(encoder.encode(text));
    return (this.#stream?.desiredSize ?? 0) > 0;
  }

  end(): void {
    this.#stream?.close();
    this.#finish();
  }

  destroy(): void {
    // A host reads no further while it waits for its client, so only an error gets through to it.
    if ((this.#stream?.desiredSize ?? 1) > 0) this.#clientLeft();
    else {
      this.#stream?.error(new Error('Dropped a client that did not read its response in time'));
      this.#finish();
    }
  }

  #clientLeft(): void {
    if (!this.#observer) return;
    this.#resolve([null, { status: CLIENT_LEFT }]);
    this.end();
  }

  #finish(): void {
    this.#forgetSocket?.();
    const observer = this.#observer;
    this.#observer = undefined;
    this.#stream = undefined;
    observer?.finished();
  }
}

async function collect(
  body: ReadableStream<Uint8Array>,
  limit: number,
  timeoutMs: number,
): Promise<Body> {
  const reader = body.getReader();
  const collector = new Collector(limit);
  let late = false;
  // Letting go fails the pending read. Cancelling would make some hosts drop the connection unanswered.
  const deadline = setTimeout(() => {
    late = true;
    reader.releaseLock();
  }, timeoutMs);
  try {
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      if (!collector.add(read.value)) return { fault: 'too-large' };
    }
    return collector.take();
  } catch (error) {
    if (late) return { fault: 'too-slow' };
    throw error;
  } finally {
    clearTimeout(deadline);
  }
}
