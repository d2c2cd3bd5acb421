import type {
  Caller,
  CloseReason,
  Denial,
  Endpoint,
  Gate,
  Link,
  Refusal,
  RefusalDetail,
  StreamChannel,
} from '@mcp-resources/server/transport';
import { BUFFER_SIZE, escapeLineBreaks, oneCopy } from '@mcp-resources/transport-shared';
import { BodyWriter } from './body-writer.ts';
import { corsHeaders } from './cors.ts';
import type { HeaderMap, HttpIo, ResponseObserver } from './http-io.ts';
import type { Timing } from './options.ts';
import type { Outline } from './outline.ts';
import { acceptsStream } from './payload.ts';
import { eventOf, type Problem, SHUTTING_DOWN, toJson } from './problems.ts';

const STATUSES: Record<Exclude<Refusal, 'expired'>, number> = {
  'bad-request': 400,
  'unknown-method': 404,
  'unknown-session': 404,
  busy: 429,
  unavailable: 503,
};

const EVENT = 'event: message\ndata: ';
const COMMENT = ':\n\n';

/** Has a legacy client open its GET stream again, well within the session's grace. */
const RETRY = 'retry: 1000\n\n';

/** What all the exchanges of one handler share. */
export interface ExchangeHost {
  readonly endpoint: Endpoint;
  readonly gate: Gate;
  readonly timing: Timing;
  /** The endpoint's path, unless someone else does the routing. */
  readonly path: string | undefined;
  forget(exchange: Exchange): void;
}

/** The response to one request: plain JSON, or an event stream once there is something to stream. */
export class Exchange implements StreamChannel, ResponseObserver {
  readonly io: HttpIo;
  index = 0;
  /** The request's origin, once it is known to be allowed. */
  origin: string | undefined;
  /** The session that this request opened. */
  newSessionId: string | undefined;
  /** Who is calling, once that is known. */
  caller: Caller | undefined;
  /** The message, once it has been read. */
  outline: Outline | undefined;
  /** A `listen` is nothing but its stream. A `legacy` client takes any 404 as the end of its session. */
  kind: 'modern' | 'listen' | 'legacy' = 'legacy';

  readonly #host: ExchangeHost;
  #state: 'waiting' | 'streaming' | 'over' = 'waiting';
  #link: Link | undefined;
  /** Absent for a small answer, which leaves at once. */
  #body: BodyWriter | undefined;
  #onSent: (() => void) | undefined;
  #isFinished = false;
  #keepAlive: ReturnType<typeof setInterval> | undefined;
  #lifetime: ReturnType<typeof setTimeout> | undefined;

  constructor(io: HttpIo, host: ExchangeHost) {
    this.io = io;
    this.#host = host;
  }

  /** Whether the response is complete, or has nobody left to go to. */
  get over(): boolean {
    return this.#state === 'over';
  }

  /** A header of the request, where copies that agree count as one. */
  header(name: string): string | undefined {
    return oneCopy(this.io.header(name));
  }

  /** Takes the server's end of this channel. */
  attach(link: Link): void {
    if (this.over) link.abort();
    else this.#link = link;
  }

  /** Ends subscriptions gracefully, and lets a request in flight finish. */
  windDown(): void {
    if (this.#link) this.#link.end();
    else this.refuse(SHUTTING_DOWN);
  }

  /** Aborts whatever is still running. */
  cutOff(): void {
    this.#link?.abort();
    this.refuse(SHUTTING_DOWN);
    this.io.destroy();
  }

  /** Sends a whole response, unless one has begun. */
  respond(status: number, body?: string, headers: HeaderMap = {}): void {
    if (this.#state !== 'waiting') return;
    this.#stop();
    if (body !== undefined) headers['content-type'] = 'application/json';
    if (status === 429 || status === 503) headers['retry-after'] ??= '1';
    this.#complete(headers);
    if (body !== undefined && body.length > BUFFER_SIZE) {
      this.io.start(status, headers, body);
      this.#startBody().write(body);
      this.#body?.end();
    } else if (!this.io.respond(status, headers, body)) this.#startBody().awaitReader();
  }

  refuse(problem: Problem, headers?: HeaderMap): void {
    // The server tells its observers only of what has reached it.
    if (this.#state === 'waiting' && !this.#link && this.io.method === 'POST') {
      this.#host.endpoint.emit(eventOf(problem, this.outline, this.caller));
    }
    this.respond(problem.status, toJson(problem, this.outline?.id), headers);
  }

  deny({ status, body, challenge }: Denial): void {
    this.respond(status, body, challenge ? { 'www-authenticate': challenge } : {});
  }

  open(): void {
    // Some runtimes and proxies hold the headers back until the body has begun.
    this.#write(COMMENT);
  }

  send(json: string): boolean {
    if (this.#state === 'waiting' && this.#canDoWithout(json)) return true;
    return this.#writeEvent(json);
  }

  onSent(done: () => void): void {
    if (this.#isFinished) done();
    else this.#onSent = done;
  }

  reply(json: string, refusal?: Refusal, { retryAfterMs, scopes }: RefusalDetail = {}): void {
    if (this.#state === 'streaming') {
      this.#writeEvent(json);
      this.#endStream();
    } else if (refusal === 'expired') this.#refuseToken();
    else if (refusal === 'unknown-method' && this.kind === 'legacy') this.respond(200, json);
    else if (scopes) this.#askForScopes(scopes, json);
    else this.respond(refusal ? STATUSES[refusal] : 200, json, retryAfter(retryAfterMs));
  }

  close(reason: CloseReason): void {
    // A request must get JSON or a stream, and only a stream can be empty.
    if (reason === 'cancelled') this.open();
    const { method } = this.io;
    if (this.#state === 'streaming') {
      if (method === 'GET') this.#write(RETRY);
      this.#endStream();
    } else if (reason === 'finished') this.respond(method === 'DELETE' ? 204 : 202);
    else if (reason === 'shutdown') this.refuse(SHUTTING_DOWN);
    else if (reason === 'expired') this.#refuseToken();
  }

  drained(): void {
    if (!this.#body?.isBehind) return;
    this.#body.drained();
    if (!this.#body.isBehind) this.#link?.resume();
  }

  finished(): void {
    if (this.#isFinished) return;
    this.#isFinished = true;
    const link = this.#link;
    this.#stop();
    this.#body?.finished();
    link?.abort();
    this.#onSent?.();
    this.#host.forget(this);
  }

  #refuseToken(): void {
    const { gate, path = this.io.path } = this.#host;
    this.deny(gate.refuseToken(this.header('host') ?? '', path));
  }

  #askForScopes(scopes: readonly string[], body: string): void {
    const { gate, path = this.io.path } = this.#host;
    const denial = gate.refuseScopes(this.header('host') ?? '', path, scopes);
    this.deny({ ...denial, body });
  }

  /** A client that takes only JSON loses progress and logs, but not a question that it must answer. */
  #canDoWithout(json: string): boolean {
    if (this.kind === 'listen' || acceptsStream(this.header('accept'))) return false;
    return !('id' in JSON.parse(json));
  }

  #writeEvent(json: string): boolean {
    if (json.length <= BUFFER_SIZE) return this.#write(`${EVENT}${json}\n\n`);
    // Joining these would copy the whole of a large message.
    this.#write(EVENT);
    this.#write(json);
    return this.#write('\n\n');
  }

  #write(text: string): boolean {
    if (this.#state === 'waiting') this.#startStream();
    if (this.#state === 'streaming') this.#body?.write(text);
    return !this.#body?.isBehind;
  }

  #startBody(encode?: (slice: string) => string): BodyWriter {
    this.#body = new BodyWriter(this.io, this.#host.timing.sendTimeoutMs, encode);
    return this.#body;
  }

  #startStream(): void {
    this.#state = 'streaming';
    // Each stream has its own timers, because on workerd a timer dies with the request that set it.
    const { keepAliveMs, streamLifetimeMs } = this.#host.timing;
    this.#keepAlive = setInterval(() => {
      if (this.#body?.isBehind) this.#body.awaitReader();
      else this.#write(COMMENT);
    }, keepAliveMs);
    // Any other stream is a request's, and ends with its answer.
    if (streamLifetimeMs && (this.kind === 'listen' || this.io.method === 'GET')) {
      this.#lifetime = setTimeout(() => this.windDown(), streamLifetimeMs);
    }
    this.#startBody(escapeLineBreaks);
    this.io.start(
      200,
      this.#complete({
        'content-type': 'text/event-stream',
        'cache-control': 'no-store, no-transform',
        'x-accel-buffering': 'no',
      }),
    );
  }

  #endStream(): void {
    this.#stop();
    this.#body?.end();
  }

  #stop(): void {
    if (this.#state === 'streaming') {
      clearInterval(this.#keepAlive);
      clearTimeout(this.#lifetime);
    }
    this.#state = 'over';
    this.#link = undefined;
  }

  #complete(headers: HeaderMap): HeaderMap {
    if (this.newSessionId !== undefined) headers['mcp-session-id'] = this.newSessionId;
    return this.origin === undefined ? headers : Object.assign(headers, corsHeaders(this.origin));
  }
}

function retryAfter(ms: number | undefined): HeaderMap | undefined {
  return ms === undefined ? undefined : { 'retry-after': String(Math.ceil(ms / 1000)) };
}
