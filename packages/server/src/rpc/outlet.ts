import { type Auth, timeLeft } from '../base/auth.ts';
import type { Awaitable } from '../base/awaitable.ts';
import { detailOf, ResourceError, refusalOf, withOutcome } from '../base/errors.ts';
import { checkHolds, isWorkerd, keepCheckingHolds } from '../base/workerd.ts';
import type { Ending } from '../dispatch/deadline.ts';
import type { Output } from '../live/subscription.ts';
import { SMALL_ANSWER } from './budget.ts';
import type { Channel, CloseReason, ExchangeOptions, Link, ReplyChannel } from './channel.ts';
import type { Core, Haltable } from './core.ts';
import { watchToken } from './token-watch.ts';

const DISCONNECTED: Ending = { message: 'The client disconnected' };

/** Logs and progress are dropped once this many characters wait for a reader that has stalled. */
const MOST_BACKLOG = 1024 * 1024;

/** How long middleware may hold up the last word of a listen request. */
const HALT_MS = 1000;

/** An answer on its way out. */
export interface Reply {
  readonly json: string;
  /** What was thrown, from which a transport may take a status. */
  readonly error?: unknown;
  /** Runs once the answer has left the process, or never will. */
  readonly onSent?: (() => void) | undefined;
}

/** Where the answer to one message goes. Exactly one of its methods is called. */
export interface Responder {
  reply(reply: Reply): void;
  /** Says that there will be no answer. */
  noReply(reason: CloseReason): void;
}

/** An open request, as its outlet knows it. */
export interface Pending {
  readonly isStream: boolean;
  defer(action: () => void): void;
  cancel(why: Ending): void;
  reject(error: ResourceError): void;
  windDown(): void;
}

/**
 * The server's end of a channel: its back-pressure, the requests that answer on it, and its end.
 * It stops in one of three ways: `end` lets requests finish, `halt` fails them, and `close` is at once.
 */
export abstract class Outlet implements Link, Output, Responder, Haltable {
  readonly caller: ExchangeOptions;
  readonly maxResponseSize: number | undefined;
  auth: Auth | undefined;
  full = false;
  closed = false;
  /** Why the server is ending it: a shutdown, or a token that has expired or was revoked. */
  haltedBy: ResourceError | undefined;
  readonly #core: Core;
  readonly #channel: Channel;
  /** Set once it is ending, to the reason that the channel will be given. */
  #ending: CloseReason | undefined;
  /** How many things beside its requests must finish before it may close. */
  #owed = 0;
  #backlog = 0;
  #requests: Set<Pending> | undefined;
  #waiting: Set<{ flush(): void }> | undefined;
  #onEnding: (() => Awaitable<void>)[] | undefined;
  #onClosed: (() => void)[] | undefined;

  constructor(core: Core, channel: Channel, caller: ExchangeOptions) {
    this.#core = core;
    this.#channel = channel;
    this.caller = caller;
    this.auth = caller.auth;
    this.maxResponseSize = channel.maxResponseSize;
    checkHolds();
  }

  abstract reply(reply: Reply): void;
  abstract noReply(reason: CloseReason): void;

  get isEnding(): boolean {
    return this.#ending !== undefined;
  }

  send(json: string): void {
    if (this.closed) return;
    if (this.full) this.#backlog += json.length;
    if (this.#channel.send(json) === false) this.full = true;
  }

  /** Sends a message that the client can do without. */
  offer(json: string): void {
    if (this.#backlog < MOST_BACKLOG && !this.sizeError(json)) this.send(json);
  }

  /** The error to send in place of a message that is over the server's limit, or the channel's. */
  sizeError(json: string): ResourceError | undefined {
    const { responseSize } = this.#core.limits;
    const { maxResponseSize = responseSize } = this;
    const most = Math.min(responseSize, maxResponseSize);
    // A UTF-16 unit takes three bytes at most, so most messages need no counting.
    const size = json.length * 3 <= most ? 0 : new TextEncoder().encode(json).length;
    if (size <= most) return undefined;
    const [message, data] =
      most === responseSize
        ? [`over limits.responseSize of ${most}`, { size, responseSize }]
        : [`too large for this client, which takes ${most}`, { size, maxResponseSize }];
    const error = new ResourceError(`The answer has ${size} bytes, ${message}`, { data });
    return withOutcome('refused', error);
  }

  waitForDrain(waiter: { flush(): void }): void {
    this.#waiting ??= new Set();
    this.#waiting.add(waiter);
  }

  stopWaiting(waiter: { flush(): void }): void {
    this.#waiting?.delete(waiter);
  }

  resume(): void {
    this.full = false;
    this.#backlog = 0;
    // One that fills the channel again goes to the back, so none is starved.
    for (const waiter of this.#waiting ?? []) {
      if (this.full) return;
      this.#waiting?.delete(waiter);
      waiter.flush();
    }
  }

  /** Marks an outlet that outlasts this tick, so that shutdown and the end of its token find it. */
  keep(): void {
    const { activity } = this.#core;
    if (this.closed || activity.outlets.has(this)) return;
    activity.outlets.add(this);
    if (isWorkerd) this.onClosed(keepCheckingHolds());
    if (this.auth) this.onClosed(watchToken(this, this.caller.reauthenticate, this.#core));
  }

  track(request: Pending): void {
    if (this.closed) {
      request.cancel(DISCONNECTED);
      return;
    }
    this.keep();
    this.#requests ??= new Set();
    this.#requests.add(request);
    request.defer(() => {
      this.#requests?.delete(request);
      this.#closeIfDrained();
    });
  }

  /** Puts a graceful end off, until the function that this gives is called. */
  owe(): () => void {
    this.#owed++;
    return () => {
      this.#owed--;
      this.#closeIfDrained();
    };
  }

  /** Runs `action` when a graceful end begins, and waits for it while there is still time to send. */
  onEnding(action: () => Awaitable<void>): void {
    this.#onEnding ??= [];
    this.#onEnding.push(action);
  }

  onClosed(action: () => void): void {
    if (this.closed) {
      action();
      return;
    }
    this.#onClosed ??= [];
    this.#onClosed.push(action);
  }

  end(): void {
    this.#beginEnding('finished');
    this.#closeIfDrained();
  }

  halt(reason: CloseReason, error: ResourceError): void {
    if (this.closed) return;
    this.haltedBy = error;
    this.#beginEnding(reason);
    this.#ending = reason;
    for (const request of this.#requests ?? []) if (!request.isStream) request.reject(error);
    this.#closeIfDrained();
    if (this.closed) return;
    const timer = setTimeout(() => this.close(reason), HALT_MS);
    this.onClosed(() => clearTimeout(timer));
  }

  /** The channel hears the reason, or else whatever `farewell` says to it. */
  close(farewell?: CloseReason | (() => void)): void {
    if (this.closed) return;
    this.closed = true;
    if (typeof farewell === 'string') this.#channel.close(farewell);
    else farewell?.();
    this.#core.activity.outlets.delete(this);
    if (this.#requests)
      for (const request of this.#requests) request.cancel(this.haltedBy ?? DISCONNECTED);
    if (this.#onClosed) for (const action of this.#onClosed) action();
  }

  /** The seam's name for closing on a client that is gone. */
  abort(): void {
    this.close();
  }

  /** Has the transport drop the client, with all that is still unsent, if it can. */
  cutOff(): void {
    this.#channel.cutOff?.();
  }

  #beginEnding(reason: CloseReason): void {
    if (this.closed || this.#ending) return;
    this.#ending = reason;
    for (const action of this.#onEnding ?? []) {
      const work = action();
      if (work) work.then(this.owe());
    }
    for (const request of this.#requests ?? []) request.windDown();
  }

  #closeIfDrained(): void {
    if (this.#ending && !this.#requests?.size && this.#owed === 0) this.close(this.#ending);
  }
}

/** An outlet for one message, which its answer closes. For a token that has expired, it starts closed. */
export class ReplyOutlet extends Outlet {
  readonly #channel: ReplyChannel;

  constructor(core: Core, channel: ReplyChannel, options: ExchangeOptions) {
    super(core, channel, options);
    this.#channel = channel;
    // A token that was good when the transport checked it may run out while the message arrives.
    if (timeLeft(this.auth) <= 0) this.close('expired');
  }

  reply({ json, error, onSent }: Reply): void {
    const channel = this.#channel;
    if (onSent && channel.onSent && !this.closed && json.length > SMALL_ANSWER)
      channel.onSent(onSent);
    else onSent?.();
    this.close(() => channel.reply(json, refusalOf(error), detailOf(error)));
  }

  noReply(reason: CloseReason): void {
    this.close(reason);
  }
}
