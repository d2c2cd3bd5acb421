import type { Auth } from '../base/auth.ts';
import type { Awaitable } from '../base/awaitable.ts';
import type { Report, ResourceError } from '../base/errors.ts';
import type { AllTimeouts } from '../base/options.ts';
import { checkHolds, isWorkerd, keepCheckingHolds } from '../base/workerd.ts';
import type { Output } from '../live/output.ts';
import type { Activity, Haltable } from './activity.ts';
import type { Caller, Channel, CloseReason, Link } from './channel.ts';
import type { Reply, Responder } from './responder.ts';
import { watchToken } from './token-watch.ts';

/** Logs and progress are dropped once this many characters wait for a reader that has stalled. */
const MOST_BACKLOG = 1024 * 1024;

/** How long middleware may hold up the last word of a listen request. */
const HALT_MS = 1000;

export interface OutletParts {
  readonly activity: Activity;
  readonly timeouts: AllTimeouts;
  readonly report: Report;
}

/** An open request, as its outlet knows it. */
export interface Pending {
  readonly isStream: boolean;
  defer(action: () => void): void;
  cancel(why: string): void;
  reject(error: ResourceError): void;
  windDown(): void;
}

/**
 * The server's end of a channel: its back-pressure, the requests that answer on it, and its end.
 * It stops in one of three ways: `end` lets requests finish, `halt` fails them, and `close` is at once.
 */
export abstract class Outlet implements Link, Output, Responder, Haltable {
  auth: Auth | undefined;
  full = false;
  closed = false;
  readonly #parts: OutletParts;
  readonly #channel: Channel;
  readonly #reauthenticate: Caller['reauthenticate'];
  /** Set once it is ending, to the reason that the channel will be given. */
  #ending: CloseReason | undefined;
  /** How many things beside its requests must finish before it may close. */
  #owed = 0;
  #backlog = 0;
  #requests: Set<Pending> | undefined;
  #waiting: Set<{ flush(): void }> | undefined;
  #onEnding: (() => Awaitable<void>)[] | undefined;
  #onClosed: (() => void)[] | undefined;

  constructor(parts: OutletParts, channel: Channel, { auth, reauthenticate }: Caller) {
    this.#parts = parts;
    this.#channel = channel;
    this.auth = auth;
    this.#reauthenticate = reauthenticate;
    checkHolds();
  }

  abstract reply(reply: Reply): void;
  abstract noReply(reason: CloseReason): void;

  get isEnding(): boolean {
    return this.#ending !== undefined;
  }

  get maxResponseSize(): number | undefined {
    return this.#channel.maxResponseSize;
  }

  /** What is wrong with the transport's copy of a tool argument, where it has one. */
  mirroredParamProblem(_name: string, _value: unknown): string | undefined {
    return undefined;
  }

  send(json: string): void {
    if (this.closed) return;
    if (this.full) this.#backlog += json.length;
    if (this.#channel.send(json) === false) this.full = true;
  }

  /** Sends a message that the client can do without. */
  offer(json: string): void {
    if (this.#backlog < MOST_BACKLOG) this.send(json);
  }

  waitForRoom(waiter: { flush(): void }): void {
    this.#waiting ??= new Set();
    this.#waiting.add(waiter);
  }

  stopWaiting(waiter: { flush(): void }): void {
    this.#waiting?.delete(waiter);
  }

  resume(): void {
    this.full = false;
    this.#backlog = 0;
    // One that fills the channel again goes to the back, so each gets its turn.
    for (const waiter of this.#waiting ?? []) {
      if (this.full) return;
      this.#waiting?.delete(waiter);
      waiter.flush();
    }
  }

  /** Marks an outlet that outlasts this tick, so that shutdown and the end of its token find it. */
  keep(): void {
    const { activity, timeouts, report } = this.#parts;
    if (this.closed || activity.outlets.has(this)) return;
    activity.outlets.add(this);
    if (isWorkerd) this.onClosed(keepCheckingHolds());
    if (this.auth)
      this.onClosed(watchToken(this, this.#reauthenticate, timeouts.reauthenticateMs, report));
  }

  track(request: Pending): void {
    if (this.closed) {
      request.cancel('The client disconnected');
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
    this.#parts.activity.outlets.delete(this);
    if (this.#requests)
      for (const request of this.#requests) request.cancel('The client disconnected');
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
