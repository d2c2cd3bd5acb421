import type { LoggingLevel, RequestId } from '@mcp-resources/protocol';
import { LOGGING_LEVELS } from '@mcp-resources/protocol/constants';
import type { Question } from '../asking/question.ts';
import type { Auth } from '../auth.ts';
import { type Awaitable, isPending, patient } from '../awaitable.ts';
import type { Client } from '../context.ts';
import type { Core } from '../core.ts';
import { mask, type ResourceError } from '../errors.ts';
import type { JsonObject } from '../json.ts';
import type { CacheHint } from '../options.ts';
import type { Line } from '../transport/line.ts';
import type { Peer } from './peer.ts';
import { notification, type Responder } from './wire.ts';

/** A request whose envelope is sound, with where it came from and where its answer goes. */
export interface Incoming {
  readonly id: RequestId;
  readonly method: string;
  readonly params: JsonObject;
  readonly peer: Peer;
  readonly line: Line;
  readonly responder: Responder;
}

/** One request from its start to its answer, as features see it. Each era fills in the rest. */
export abstract class Call {
  readonly core: Core;
  readonly request: Incoming;
  readonly auth: Auth | undefined;
  abstract readonly client: Client;
  /** How the result may be cached, as the feature that made it says. */
  cache: CacheHint | undefined;
  /** Whether an access rule had a say in the result, so that no shared cache may hold it. */
  isPersonal = false;
  /** Whether the request stays open until one side ends it. */
  isStream = false;
  /** Once true, nothing more is sent for this request. */
  done = false;
  #controller: AbortController | undefined;
  #deferred: (() => void)[] | undefined;
  #progress: number | undefined;
  #isCounted = false;

  constructor(core: Core, request: Incoming) {
    this.core = core;
    this.request = request;
    this.auth = request.line.auth;
  }

  /** Made on demand: an `AbortController` costs as much as the rest of a read. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  /** The least severe level that the client wants to hear, if any. */
  protected abstract get logLevel(): LoggingLevel | undefined;
  /** Runs the request's method. */
  protected abstract run(): Awaitable<object>;
  /** Sends a result in the era's form. */
  protected abstract sendResult(result: object): void;
  /** Sends an error in the era's form. */
  protected abstract sendError(error: ResourceError): void;
  protected abstract put(key: string, question: Question): Promise<unknown>;
  /** Stops waiting for the client, because its line is ending. */
  abstract windDown(): void;

  start(): void {
    try {
      const result = this.run();
      if (isPending(result)) this.#await(result);
      else this.#succeed(result);
    } catch (error) {
      this.#fail(error);
    }
  }

  /** Runs `action` when the call ends, however it ends. */
  defer(action: () => void): void {
    if (this.done) {
      action();
      return;
    }
    this.#deferred ??= [];
    this.#deferred.push(action);
  }

  /** Throws if the call has ended, so that a request that was cancelled while it waited starts nothing. */
  checkNotDone(): void {
    if (this.done) this.signal.throwIfAborted();
  }

  /** Marks a request that stays open by design, and so does not count as in flight. */
  becomeStream(): void {
    this.isStream = true;
    this.#count(false);
  }

  /** Ends the call with no answer. */
  abort(why: string): void {
    this.interrupt(why, () => this.request.responder.dismiss('cancelled'));
  }

  /** Ends the call with an error, whatever its handler goes on to do. */
  reject(error: ResourceError): void {
    this.interrupt(error.message, () => this.sendError(error));
  }

  /** Ends the call before its handler has, with whatever `respond` sends. */
  interrupt(why: string, respond: () => void): void {
    if (this.done) return;
    this.done = true;
    respond();
    this.#controller ??= new AbortController();
    this.#controller.abort(new DOMException(why, 'AbortError'));
    this.#release();
  }

  ask<Answer>(key: string, question: Question): Promise<Answer> {
    return patient(this.put(key, question)) as Promise<Answer>;
  }

  log(level: LoggingLevel, data: unknown, logger?: string): void {
    const severity = LOGGING_LEVELS.indexOf(level);
    if (severity < 0) throw new TypeError(`A log level is one of ${LOGGING_LEVELS.join(', ')}`);
    if (this.logLevel && severity >= LOGGING_LEVELS.indexOf(this.logLevel)) {
      const told = data instanceof Error ? data.message : (data ?? null);
      this.#notify('notifications/message', { level, logger, data: told });
    }
  }

  progress(progress: number, total?: number, message?: string): void {
    const progressToken = (this.request.params._meta as JsonObject | undefined)?.progressToken;
    if (progressToken === undefined || !Number.isFinite(progress)) return;
    if (this.#progress !== undefined && progress <= this.#progress) return;
    this.#progress = progress;
    const known = Number.isFinite(total) ? total : undefined;
    this.#notify('notifications/progress', { progressToken, progress, total: known, message });
  }

  #notify(method: string, params: JsonObject): void {
    if (!this.done) this.request.line.offer(notification(method, params));
  }

  #await(result: PromiseLike<object>): void {
    result.then(
      (value) => this.#succeed(value),
      (error) => this.#fail(error),
    );
    this.#count(!this.isStream && !this.done);
    this.request.peer.track(this);
    this.request.line.track(this);
  }

  #succeed(result: object): void {
    if (this.done) return;
    this.done = true;
    try {
      this.sendResult(result);
    } catch (error) {
      this.sendError(mask(error, this.core.report));
    }
    this.#release();
  }

  #fail(error: unknown): void {
    // What a handler throws after its abort is most likely the abort itself, in some wrapping.
    if (this.done) return;
    this.done = true;
    this.sendError(mask(error, this.core.report));
    this.#release();
  }

  #count(isInFlight: boolean): void {
    this.request.peer.host.inFlight.used += Number(isInFlight) - Number(this.#isCounted);
    this.#isCounted = isInFlight;
  }

  #release(): void {
    this.#count(false);
    if (this.#deferred) for (const action of this.#deferred.splice(0)) action();
  }
}
