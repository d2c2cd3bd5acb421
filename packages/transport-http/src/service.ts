import { type Caller, createGate, type Endpoint, type Gate } from '@mcp-resources/server/transport';
import { OpenChannels } from '@mcp-resources/transport-shared';
import { METHODS, preflightHeaders } from './cors.ts';
import { serveMessage, serveSession } from './eras.ts';
import { Exchange, type ExchangeHost } from './exchange.ts';
import type { Body, BodyFault, HttpIo } from './http-io.ts';
import { type HandlerOptions, type Timing, timingOf } from './options.ts';
import { isJsonType, parseJson } from './payload.ts';
import {
  INTERNAL,
  NOT_JSON,
  type Problem,
  SHUTTING_DOWN,
  TOO_SLOW,
  tooLarge,
  WRONG_METHOD,
  WRONG_TYPE,
} from './problems.ts';

const ANONYMOUS: Caller = {};

/** The MCP endpoint on any runtime: takes each request from its headers to the server. */
export class Service implements ExchangeHost {
  readonly endpoint: Endpoint;
  /** `serveHttp` replaces it once it knows the address that it is bound to. */
  gate: Gate;
  readonly timing: Timing;
  readonly path: string | undefined;
  readonly #exchanges = new OpenChannels<Exchange>();
  readonly #unregister: () => void;
  #closed: Promise<void> | undefined;

  constructor(endpoint: Endpoint, options: HandlerOptions, path?: string) {
    this.endpoint = endpoint;
    this.gate = createGate(endpoint, options);
    this.timing = timingOf(options);
    this.path = path;
    this.#unregister = endpoint.onClose(() => this.close());
  }

  serve(io: HttpIo): void {
    const exchange = new Exchange(io, this);
    this.#exchanges.add(exchange);
    io.observe(exchange);

    const host = exchange.header('host') ?? '';
    const origin = exchange.header('origin');
    const denial = this.gate.checkSource(host, origin);
    if (denial) {
      exchange.deny(denial);
      return;
    }
    exchange.origin = origin;

    if (this.#closed) exchange.refuse(SHUTTING_DOWN);
    else if (io.method === 'OPTIONS') exchange.respond(204, undefined, preflightHeaders(io));
    else if (this.endpoint.authenticate) this.#authenticate(exchange, host);
    else this.#dispatch(exchange, ANONYMOUS);
  }

  forget(exchange: Exchange): void {
    this.#exchanges.delete(exchange);
  }

  close(): Promise<void> {
    this.#closed ??= this.#exchanges.drain(this.timing.closeTimeoutMs).then(this.#unregister);
    return this.#closed;
  }

  #authenticate(exchange: Exchange, host: string): void {
    const { io } = exchange;
    const { path } = io;
    if (this.gate.hasMetadata(path, this.path)) {
      if (io.method === 'GET') exchange.respond(200, this.gate.metadata(host, path, this.path));
      else exchange.refuse({ ...WRONG_METHOD, message: 'Use GET' }, { allow: 'GET' });
      return;
    }
    this.gate
      .identify(exchange.header('authorization'), host, this.path ?? path)
      .then((found) => ('status' in found ? exchange.deny(found) : this.#dispatch(exchange, found)))
      .catch((error) => exchange.refuse(this.#internal(error)));
  }

  #dispatch(exchange: Exchange, caller: Caller): void {
    if (exchange.over) return;
    exchange.caller = caller;
    const { io } = exchange;
    const limit = this.endpoint.limits.messageSize;
    if (io.method === 'GET' || io.method === 'DELETE') {
      serveSession(this.endpoint, exchange, caller);
    } else if (io.method !== 'POST') exchange.refuse(WRONG_METHOD, { allow: METHODS });
    else if (!isJsonType(exchange.header('content-type'))) exchange.refuse(WRONG_TYPE);
    else if (Number(exchange.header('content-length')) > limit) exchange.refuse(tooLarge(limit));
    else io.readBody(limit, (body) => this.#receive(exchange, caller, body));
  }

  #receive(exchange: Exchange, caller: Caller, body: Body): void {
    if (exchange.over) return;
    const isRaw = typeof body === 'string' || ArrayBuffer.isView(body);
    if (!isRaw && 'fault' in body) {
      exchange.refuse(this.#explain(body.fault));
      return;
    }
    const message = isRaw ? parseJson(body) : body.parsed;
    if (message === undefined) exchange.refuse(NOT_JSON);
    else serveMessage(this.endpoint, exchange, caller, message);
  }

  #explain(fault: BodyFault): Problem {
    if (fault === 'too-large') return tooLarge(this.endpoint.limits.messageSize);
    if (fault === 'too-slow') return TOO_SLOW;
    return this.#internal(
      new TypeError('The request body was read before the MCP handler, and not handed to it'),
    );
  }

  #internal(error: unknown): Problem {
    this.endpoint.report(error);
    return INTERNAL;
  }
}
