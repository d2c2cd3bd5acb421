import type { LoggingLevel, RequestId } from '@mcp-resources/protocol';
import {
  ErrorCode,
  LOGGING_LEVELS,
  MODERN_REVISION,
  type Revision,
} from '@mcp-resources/protocol/constants';
import type { Auth } from '../base/auth.ts';
import type { Awaitable } from '../base/awaitable.ts';
import { mask, RefusedError, type ResourceError } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import { notification } from '../base/json-rpc.ts';
import type { AllLimits } from '../base/options.ts';
import { outcomeOf } from '../base/outcome.ts';
import type { Quota } from '../base/quota.ts';
import type { Client } from '../dispatch/context.ts';
import { Deadline } from '../dispatch/deadline.ts';
import type { Answer } from '../dispatch/methods.ts';
import type { Conclude, Observers } from '../dispatch/observers.ts';
import type { Carrier, Origin } from '../dispatch/origin.ts';
import type { Question } from '../dispatch/request.ts';
import type { ClientState, Codec, Decoded, Incoming, WireRequest } from '../eras/codec.ts';
import { AnswerRoom } from './answer-room.ts';
import { type Budget, TINY_ANSWER } from './budget.ts';
import type { Outlet, OutletParts, Pending } from './outlet.ts';
import { RequestSignal } from './request-signal.ts';
import type { Responder } from './responder.ts';
import { sizeError } from './response-size.ts';

export interface RequestParts extends OutletParts {
  readonly budget: Budget;
  readonly observers: Observers;
  readonly limits: AllLimits;
}

/** A request, with where it came from and where its answer goes. */
export interface Arrival extends Incoming {
  readonly conversation: ClientState & {
    readonly inFlight: Quota;
    /** Whether it serves one message only, and so is no client of its own in the budget. */
    readonly isStateless: boolean;
    track(request: Pending & { readonly id: RequestId }): void;
  };
  readonly outlet: Outlet;
  readonly responder: Responder;
}

/** One request's life on the wire: it ends once, with an answer, an error or a cancellation. */
export class OpenRequest extends RequestSignal implements WireRequest, Pending {
  readonly incoming: Arrival;
  readonly decoded: Decoded;
  readonly id: RequestId;
  readonly revision: Revision;
  readonly auth: Auth | undefined;
  readonly client: Client;
  readonly nested = false;
  isStream = false;
  done = false;
  readonly #codec: Codec;
  readonly #parts: RequestParts;
  readonly #conclude: Conclude | undefined;
  #deferred: (() => void)[] | undefined;
  #onEnding: (() => void) | undefined;
  #isCounted = false;
  #lastProgress = Number.NEGATIVE_INFINITY;
  #deadline: Deadline | undefined;
  #room: AnswerRoom | undefined;
  #work: PromiseLike<void> | undefined;

  constructor(incoming: Arrival, decoded: Decoded, codec: Codec, parts: RequestParts) {
    super(parts.activity);
    this.incoming = incoming;
    this.decoded = decoded;
    this.id = incoming.id;
    this.revision = decoded.revision;
    this.auth = incoming.outlet.auth;
    this.client = decoded.client;
    this.#codec = codec;
    this.#parts = parts;
    this.#conclude = parts.observers.begin(
      'request',
      incoming.method,
      incoming.params,
      decoded.method,
      this,
    );
  }

  get output(): Outlet {
    return this.incoming.outlet;
  }

  get maxResponseSize(): number | undefined {
    return this.output.maxResponseSize;
  }

  get origin(): Origin {
    const { isStateless, session: held } = this.incoming.conversation;
    const session = this.revision === MODERN_REVISION ? undefined : held;
    const { revision, client, output } = this;
    return { revision, client, place: session?.id ?? output, isStateless };
  }

  get carrier(): Carrier | undefined {
    return this.#codec.carrier?.(this);
  }

  /** Runs the work that ends in `send`. Whatever it throws, now or later, is the answer instead. */
  run(work: () => Awaitable<void>): void {
    try {
      const pending = work();
      if (pending) this.#await(pending);
    } catch (error) {
      this.#fail(error);
    }
  }

  /** Throws for an answer that is too large. */
  send(json: string, { error, result }: Answer): void {
    const tooLarge = sizeError(json, this.#parts.limits);
    if (tooLarge) throw tooLarge;
    this.#end(json);
    this.answered();
    this.#conclude?.(
      error !== undefined
        ? outcomeOf(error)
        : 'isError' in result && result.isError
          ? 'error'
          : 'ok',
      error,
    );
  }

  reject(error: ResourceError): void {
    if (this.done) return;
    this.done = true;
    // Over HTTP the answer closes the outlet, so open questions are withdrawn before it.
    this.abort(error);
    this.#end(this.#codec.encodeError(error, this.id), error);
    this.#conclude?.(outcomeOf(error), error);
  }

  interrupt(why: string, json: string): void {
    const tooLarge = sizeError(json, this.#parts.limits);
    if (tooLarge) this.reject(tooLarge);
    if (this.done) return;
    this.done = true;
    this.abort({ message: why });
    this.#end(json);
    this.#conclude?.('ok');
  }

  /** Ends it with no answer. */
  cancel(why: string): void {
    if (this.done) return;
    this.done = true;
    this.abort({ message: why });
    this.#end(undefined);
    this.#conclude?.('cancelled');
  }

  defer(action: () => void): void {
    if (this.done) {
      action();
      return;
    }
    this.#deferred ??= [];
    this.#deferred.push(action);
  }

  onEnding(action: () => void): void {
    this.#onEnding = action;
    if (this.output.isEnding) action();
  }

  windDown(): void {
    this.#onEnding?.();
  }

  becomeStream(): void {
    this.isStream = true;
    this.#count(false);
  }

  log(level: LoggingLevel, data: unknown, logger?: string, _meta?: object): void {
    const severity = LOGGING_LEVELS.indexOf(level);
    if (severity < 0) throw new TypeError(`A log level is one of ${LOGGING_LEVELS.join(', ')}`);
    const least = this.#codec.logLevel(this);
    if (!least || severity < LOGGING_LEVELS.indexOf(least)) return;
    const told = data instanceof Error ? data.message : (data ?? null);
    this.#notify('notifications/message', { level, logger, data: told, _meta });
  }

  progress(progress: number, total?: number, message?: string, _meta?: object): void {
    const { progressToken } = Object(this.incoming.params._meta);
    if (progressToken === undefined || !Number.isFinite(progress) || progress <= this.#lastProgress)
      return;
    this.#lastProgress = progress;
    const known = Number.isFinite(total) ? total : undefined;
    this.#notify('notifications/progress', {
      progressToken,
      progress,
      total: known,
      message,
      _meta,
    });
  }

  ask(key: string, question: Question): Promise<unknown> {
    let answer = this.#codec.ask(key, question, this);
    if (this.done) return answer;
    this.#startClock();
    answer = this.#deadline?.pausedFor(answer) ?? answer;
    return this.#room?.vacatedFor(answer, () => this.done) ?? answer;
  }

  limitTime(timeoutMs: number | undefined, option = 'timeoutMs'): void {
    if (timeoutMs === undefined || this.done) return;
    this.#deadline ??= new Deadline((error) => this.reject(error));
    this.#deadline.set(timeoutMs, option);
  }

  reserve(bytes: number): Awaitable<void> {
    if (this.#needsRoom(bytes)) return this.#openRoom().request(bytes);
  }

  checkMirroredParam(name: string, value: unknown): void {
    const problem = this.output.mirroredParamProblem(name, value);
    if (problem) throw new RefusedError('bad-request', ErrorCode.HeaderMismatch, problem);
  }

  #await(pending: PromiseLike<void>): void {
    this.#work = pending;
    pending.then(undefined, (error) => this.#fail(error));
    if (this.done) return;
    this.#startClock();
    this.#count(!this.isStream);
    this.incoming.conversation.track(this);
    this.output.track(this);
  }

  /** An era's own methods run no handler, and have no deadline. */
  #startClock(): void {
    const { requestMs } = this.#parts.timeouts;
    if (this.#deadline || requestMs === Number.POSITIVE_INFINITY || this.decoded.method.era) return;
    this.limitTime(requestMs, 'timeouts.requestMs');
  }

  #fail(thrown: unknown): void {
    // What a handler throws after its abort is most likely the abort itself, in some wrapping.
    if (this.done) return;
    this.done = true;
    const error = mask(thrown, this.#parts.report);
    this.answered(error);
    const json = this.#codec.encodeError(error, this.id);
    const tooLarge = sizeError(json, this.#parts.limits);
    this.#end(tooLarge ? this.#codec.encodeError(tooLarge, this.id) : json, thrown);
    this.#conclude?.(outcomeOf(thrown), thrown);
  }

  #end(json: string | undefined, error?: unknown): void {
    const { responder } = this.incoming;
    this.done = true;
    this.#deadline?.cancel();
    const onSent =
      json && json.length > TINY_ANSWER
        ? this.#openRoom().fill(json.length, this.output)
        : undefined;
    if (!onSent) this.#room?.releaseAfter(this.isAborted ? this.#work : undefined);
    if (json === undefined) responder.noReply('cancelled');
    else responder.reply({ json, error, onSent });
    this.#count(false);
    if (this.#deferred) for (const action of this.#deferred.splice(0)) action();
  }

  #notify(method: string, params: JsonObject): void {
    if (!this.done) this.output.offer(notification(method, params));
  }

  #needsRoom(size: number): boolean {
    return !this.done && (this.#room !== undefined || size > TINY_ANSWER);
  }

  #openRoom(): AnswerRoom {
    const { conversation } = this.incoming;
    const client = conversation.isStateless
      ? (this.auth?.subject ?? this.client.name)
      : conversation;
    this.#room ??= new AnswerRoom(this.#parts.budget, client, [this.id, this.incoming.params]);
    return this.#room;
  }

  #count(isInFlight: boolean): void {
    const change = Number(isInFlight) - Number(this.#isCounted);
    this.incoming.conversation.inFlight.add(change);
    this.#parts.activity.requestsInFlight += change;
    this.#isCounted = isInFlight;
  }
}
