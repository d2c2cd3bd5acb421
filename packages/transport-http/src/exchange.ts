import type {
  CloseReason,
  Denial,
  Gate,
  Link,
  Refusal,
  StreamChannel,
} from '@mcp-resources/server/transport';
import { corsHeaders } from './cors.ts';
import type { Timing } from './options.ts';
import { acceptsStream } from './payload.ts';
import { type Problem, SHUTTING_DOWN, toJson } from './problems.ts';
import type { Place } from './roster.ts';
import type { HeaderMap, Wire, WireObserver } from './wire.ts';

const STATUSES: Record<Exclude<Refusal, 'expired'>, number> = {
  'bad-request': 400,
  'unknown-method': 404,
  'unknown-session': 404,
  busy: 429,
  unavailable: 503,
};

const COMMENT = ':\n\n';

/** Has a legacy client open its GET stream again, well within the session's grace. */
const RETRY = 'retry: 1000\n\n';

/** What all the exchanges of one handler share. */
export interface ExchangeHost {
  readonly gate: Gate;
  readonly timing: Timing;
  /** The endpoint's path, unless someone else does the routing. */
  readonly path: string | undefined;
  forget(exchange: Exchange): void;
}

/** The response to one request: plain JSON, or an event stream once there is something to stream. */
export class Exchange implements StreamChannel, WireObserver {
  readonly wire: Wire;
  /** Its place among the open exchanges of its host. */
  place: Place<Exchange> | undefined;
  /** The request's origin, once it is known to be allowed. */
  origin: string | undefined;
  /** The session that this request opened. */
  newSessionId: string | undefined;
  /** The id of the JSON-RPC request, once it is known. */
  id: string | number | undefined;
  /** A `listen` is nothing but its stream. A `legacy` client takes any 404 as the end of its session. */
  kind: 'modern' | 'listen' | 'legacy' = 'legacy';

  readonly #host: ExchangeHost;
  #state: 'waiting' | 'streaming' | 'over' = 'waiting';
  #link: Link | undefined;
  #congested = false;
  #keepAlive: ReturnType<typeof setInterval> | undefined;
  #lifetime: ReturnType<typeof setTimeout> | undefined;

  constructor(wire: Wire, host: ExchangeHost) {
    this.wire = wire;
    this.#host = host;
  }

  /** Whether the response is complete, or has nobody left to go to. */
  get over(): boolean {
    return this.#state === 'over';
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
    this.wire.destroy();
  }

  /** Sends a whole response, unless one has begun. */
  respond(status: number, body?: string, headers: HeaderMap = {}): void {
    if (this.#state !== 'waiting') return;
    this.#stop();
    if (body !== undefined) headers['content-type'] = 'application/json';
    if (status === 429 || status === 503) headers['retry-after'] = '1';
    this.wire.respond(status, this.#complete(headers), body);
  }

  refuse(problem: Problem, headers?: HeaderMap): void {
    this.respond(problem.status, toJson(problem, this.id), headers);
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
    return this.#write(event(json));
  }

  reply(json: string, refusal?: Refusal): void {
    if (this.#state === 'streaming') this.#endStream(event(json));
    else if (refusal === 'expired') this.#refuseToken();
    else if (refusal === 'unknown-method' && this.kind === 'legacy') this.respond(200, json);
    else this.respond(refusal ? STATUSES[refusal] : 200, json);
  }

  close(reason: CloseReason): void {
    // A request must get JSON or a stream, and only a stream can be empty.
    if (reason === 'cancelled') this.open();
    const { method } = this.wire;
    if (this.#state === 'streaming') this.#endStream(method === 'GET' ? RETRY : '');
    else if (reason === 'finished') this.respond(method === 'DELETE' ? 204 : 202);
    else if (reason === 'shutdown') this.refuse(SHUTTING_DOWN);
    else if (reason === 'expired') this.#refuseToken();
  }

  drained(): void {
    if (!this.#congested) return;
    this.#congested = false;
    this.#link?.resume();
  }

  finished(): void {
    const link = this.#link;
    this.#stop();
    link?.abort();
    this.#host.forget(this);
  }

  #refuseToken(): void {
    const { gate, path = this.wire.path } = this.#host;
    this.deny(gate.refuseToken(this.wire.header('host') ?? '', path));
  }

  /** A client that takes only JSON loses progress and logs, but not a question that it must answer. */
  #canDoWithout(json: string): boolean {
    if (this.kind === 'listen' || acceptsStream(this.wire.header('accept'))) return false;
    return !('id' in JSON.parse(json));
  }

  #write(text: string): boolean {
    if (this.#state === 'waiting') this.#startStream();
    if (this.#state === 'streaming' && !this.wire.write(text)) this.#congested = true;
    return !this.#congested;
  }

  #startStream(): void {
    this.#state = 'streaming';
    // Each stream has its own timers, because on workerd a timer dies with the request that set it.
    const { keepAliveMs, streamLifetimeMs } = this.#host.timing;
    this.#keepAlive = setInterval(() => this.#congested || this.#write(COMMENT), keepAliveMs);
    // Any other stream is a request's, and ends with its answer.
    if (streamLifetimeMs && (this.kind === 'listen' || this.wire.method === 'GET')) {
      this.#lifetime = setTimeout(() => this.windDown(), streamLifetimeMs);
    }
    this.wire.startStream(
      this.#complete({
        'content-type': 'text/event-stream',
        'cache-control': 'no-store, no-transform',
        'x-accel-buffering': 'no',
      }),
    );
  }

  #endStream(text: string): void {
    this.#stop();
    this.wire.end(text);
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

function event(json: string): string {
  return `event: message\ndata: ${json}\n\n`;
}
