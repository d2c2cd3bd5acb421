import type { LoggingLevel, RequestId } from '@mcp-resources/protocol';
import {
  ErrorCode,
  LOGGING_LEVELS,
  MODERN_REVISION,
  type Revision,
} from '@mcp-resources/protocol/constants';
import { notification } from '@mcp-resources/protocol/wire';
import type { Auth } from '../base/auth.ts';
import type { Awaitable } from '../base/awaitable.ts';
import type { Outcome } from '../base/errors.ts';
import { limitReached, mask, outcomeOf, RefusedError, ResourceError } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import type { Quota } from '../base/quota.ts';
import type { Client } from '../dispatch/context.ts';
import { abortReason, Deadline, type Ending } from '../dispatch/deadline.ts';
import type { Answer } from '../dispatch/methods.ts';
import type { Conclude } from '../dispatch/observers.ts';
import type { Carrier, Origin, Question } from '../dispatch/request.ts';
import type { ClientState, Codec, Decoded, Incoming, WireRequest } from '../eras/codec.ts';
import { type Claim, TINY_ANSWER } from './budget.ts';
import type { Core } from './core.ts';
import type { Outlet, Pending, Responder } from './outlet.ts';

const ANSWERED: Ending = { message: 'The request has been answered' };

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
export class OpenRequest implements WireRequest, Pending {
  readonly incoming: Arrival;
  readonly decoded: Decoded;
  readonly id: RequestId;
  readonly revision: Revision;
  readonly auth: Auth | undefined;
  readonly client: Client;
  readonly nested = false;
  isStream: boolean;
  done = false;
  readonly #codec: Codec;
  readonly #core: Core;
  readonly #conclude: Conclude | undefined;
  #controller: AbortController | undefined;
  #abortedBy: Ending | undefined;
  /** The handlers that run behind middleware, which may answer before they have finished. */
  #running = 0;
  #deferred: (() => void)[] | undefined;
  #onEnding: ((why: ResourceError | undefined) => void) | undefined;
  #isCounted = false;
  #lastProgress = Number.NEGATIVE_INFINITY;
  #deadline: Deadline | undefined;
  #claim: Claim | undefined;
  #questions = 0;
  #work: PromiseLike<void> | undefined;

  constructor(incoming: Arrival, decoded: Decoded, codec: Codec, core: Core) {
    this.incoming = incoming;
    this.decoded = decoded;
    this.id = incoming.id;
    this.revision = decoded.revision;
    this.auth = incoming.outlet.auth;
    this.client = decoded.client;
    this.isStream = decoded.method.isStream === true;
    this.#codec = codec;
    this.#core = core;
    this.#conclude = core.observers.begin(
      'request',
      incoming.method,
      incoming.params,
      decoded.method,
      this,
    );
  }

  get signal(): AbortSignal {
    if (!this.#controller) {
      this.#controller = new AbortController();
      if (this.#abortedBy) this.#controller.abort(abortReason(this.#abortedBy));
    }
    return this.#controller.signal;
  }

  get isAborted(): boolean {
    return this.#abortedBy !== undefined;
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

  /** Throws for an answer that is too large, or that the budget does not admit. */
  send(json: string, { error, result }: Answer): void {
    const refusal = this.#refusalOf(json);
    if (refusal) throw refusal;
    if (this.#running > 0) this.#stop(ANSWERED);
    const isError = 'isError' in result && result.isError;
    this.#end(json, error !== undefined ? outcomeOf(error) : isError ? 'error' : 'ok', error);
  }

  reject(error: ResourceError): void {
    // Over HTTP the answer closes the outlet, so open questions are withdrawn before it.
    if (this.#stop(error))
      this.#end(this.#codec.encodeError(error, this.id), outcomeOf(error), error, true);
  }

  interrupt(message: string, json: string): void {
    const refusal = this.#refusalOf(json);
    if (refusal) this.reject(refusal);
    else if (this.#stop({ message })) this.#end(json, 'ok');
  }

  /** Ends it with no answer. */
  cancel(why: Ending): void {
    if (this.#stop(why)) this.#end(undefined, 'cancelled');
  }

  defer(action: () => void): void {
    if (this.done) {
      action();
      return;
    }
    this.#deferred ??= [];
    this.#deferred.push(action);
  }

  onEnding(action: (why: ResourceError | undefined) => void): void {
    this.#onEnding = action;
    if (this.output.isEnding) this.windDown();
  }

  windDown(): void {
    this.#onEnding?.(this.output.haltedBy);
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

  /** While the client is being asked, the clock stands still and nothing is reserved. */
  async ask(key: string, question: Question): Promise<unknown> {
    const answer = this.#codec.ask(key, question, this);
    if (this.done) return answer;
    const claim = this.#claim;
    this.#startClock();
    this.#questions++;
    if (claim) this.#core.budget.release(claim);
    try {
      return await (this.#deadline?.pausedFor(answer) ?? answer);
    } finally {
      if (--this.#questions === 0 && claim) await this.reserve(claim.bytes);
    }
  }

  limitTime(timeoutMs: number | undefined, option = 'timeoutMs'): void {
    if (timeoutMs === undefined || this.done) return;
    this.#deadline ??= new Deadline((error) => this.reject(error));
    this.#deadline.set(timeoutMs, option);
  }

  reserve(bytes: number): Awaitable<void> {
    if (this.done || (bytes <= TINY_ANSWER && !this.#claim)) return;
    const message = [this.id, this.incoming.params];
    return this.#core.budget.reserve(this.#openClaim(), Math.ceil(bytes), message);
  }

  checkMirroredParam(name: string, value: unknown): void {
    const problem = this.output.caller.checkMirroredParam?.(name, value);
    if (problem) throw new RefusedError('bad-request', ErrorCode.HeaderMismatch, problem);
  }

  countHandler(): () => void {
    this.#running++;
    if (this.done) this.#abort(ANSWERED);
    return () => this.#running--;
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

  /** An era's own methods run no handler, and like streams have no deadline. */
  #startClock(): void {
    const { requestMs } = this.#core.timeouts;
    const { era, isStream } = this.decoded.method;
    if (this.#deadline || requestMs === Number.POSITIVE_INFINITY || era || isStream) return;
    this.limitTime(requestMs, 'timeouts.requestMs');
  }

  #fail(thrown: unknown): void {
    // What a handler throws after its abort is most likely the abort itself, in some wrapping.
    if (this.done) return;
    this.done = true;
    const error = mask(thrown, this.#core.report);
    if (this.#running > 0) this.#abort(error);
    const json = this.#codec.encodeError(error, this.id);
    const refusal = this.#refusalOf(json);
    const sent = refusal ? this.#codec.encodeError(refusal, this.id) : json;
    this.#end(sent, outcomeOf(thrown), thrown, true);
  }

  /** Aborts its handler, unless it has ended already. Tells whether it did. */
  #stop(why: Ending): boolean {
    if (this.done) return false;
    this.done = true;
    this.#abort(why);
    return true;
  }

  #abort(why: Ending): void {
    this.#abortedBy ??= why;
    this.#controller?.abort(abortReason(why));
  }

  #refusalOf(json: string): ResourceError | undefined {
    const { budget, limits } = this.#core;
    const tooLarge = this.output.sizeError(json);
    if (tooLarge || json.length <= TINY_ANSWER || budget.admits(this.#openClaim(), json.length))
      return tooLarge;
    const why = `answer was dropped, as too many large ones wait to be sent: limits.unsentBytes is ${limits.unsentBytes}`;
    if (this.incoming.method !== 'tools/call') return limitReached(`The ${why}`);
    // No refusal, since on HTTP's 429 a client or a proxy may run the tool again.
    return new ResourceError(`The tool ran, but its ${why}`, { code: ErrorCode.LimitReached });
  }

  /** With `isFailure`, the answer is `error`, and the transport may take a status from that. */
  #end(json: string | undefined, outcome: Outcome, error?: unknown, isFailure = false): void {
    const { responder } = this.incoming;
    this.done = true;
    this.#deadline?.cancel();
    const onSent = this.#settleClaim(json?.length ?? 0);
    if (json === undefined) responder.noReply('cancelled');
    else responder.reply({ json, error: isFailure ? error : undefined, onSent });
    this.#count(false);
    if (this.#deferred) for (const action of this.#deferred.splice(0)) action();
    this.#conclude?.(outcome, error);
  }

  /** Counts the answer in place of what was reserved. Gives the function to call once it is sent. */
  #settleClaim(size: number): (() => void) | undefined {
    const { budget } = this.#core;
    if (size > TINY_ANSWER) return budget.hold(this.#openClaim(), size, this.output);
    const claim = this.#claim;
    if (claim?.state === 'large' && this.isAborted && this.#work)
      budget.releaseAfter(claim, this.#work);
    else if (claim) budget.release(claim);
    return undefined;
  }

  #notify(method: string, params: JsonObject): void {
    if (!this.done) this.output.offer(notification(method, params));
  }

  #openClaim(): Claim {
    const { conversation } = this.incoming;
    const { auth, client } = this;
    const name = auth?.subject ?? client.name;
    this.#claim ??= { client: conversation.isStateless ? name : conversation, bytes: 0 };
    return this.#claim;
  }

  #count(isInFlight: boolean): void {
    const change = Number(isInFlight) - Number(this.#isCounted);
    this.incoming.conversation.inFlight.add(change);
    this.#core.activity.requestsInFlight += change;
    this.#isCounted = isInFlight;
  }
}
