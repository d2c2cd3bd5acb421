import { setAlarm } from '../alarm.ts';
import { type Auth, timeLeft } from '../auth.ts';
import type { Core } from '../core.ts';
import { type ResourceError, tokenExpired } from '../errors.ts';
import type { Call } from '../requests/call.ts';
import type { Responder } from '../requests/wire.ts';
import type { Channel, CloseReason, Link, Refusal } from './seam.ts';

/** Logs and progress are dropped once this many characters wait for a reader that has stalled. */
const MOST_BACKLOG = 1024 * 1024;

/** How long middleware may hold up the last word of a listen request. */
const HALT_MS = 1000;

/** The server's end of a channel: its back-pressure, the calls that answer on it, and its end. */
export abstract class Line implements Link, Responder {
  readonly auth: Auth | undefined;
  /** Whether the channel has asked for a pause. */
  full = false;
  closed = false;
  /** Set once the line is ending, to the reason that the channel will be given. */
  ending: CloseReason | undefined;
  protected readonly core: Core;
  readonly #channel: Channel;
  #backlog = 0;
  #calls: Set<Call> | undefined;
  #waiting: Set<{ flush(): void }> | undefined;
  #onEnding: (() => void)[] | undefined;
  #onClosed: (() => void)[] | undefined;

  constructor(core: Core, channel: Channel, auth: Auth | undefined) {
    this.core = core;
    this.#channel = channel;
    this.auth = auth;
  }

  abstract reply(json: string, refusal?: Refusal): void;
  abstract dismiss(reason: CloseReason): void;

  /** What is wrong with the transport's copy of a tool argument, where it has one. */
  checkMirroredParam(_name: string, _value: unknown): string | undefined {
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

  /** Has `waiter` flushed when the channel has room again. */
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

  /** Marks a line that outlasts this tick, so that shutdown and its token's expiry find it. */
  keep(): void {
    if (this.closed || this.core.lines.has(this)) return;
    this.core.lines.add(this);
    const left = timeLeft(this.auth);
    if (left === Number.POSITIVE_INFINITY) return;
    this.onClosed(setAlarm(left, () => this.halt('expired', tokenExpired())));
  }

  track(call: Call): void {
    if (this.closed) {
      call.abort('The client disconnected');
      return;
    }
    this.keep();
    this.#calls ??= new Set();
    this.#calls.add(call);
    call.defer(() => {
      this.#calls?.delete(call);
      this.#closeIfDrained();
    });
    if (this.ending) call.windDown();
  }

  /** Runs `action` when a graceful end begins, while there is still time to send. */
  onEnding(action: () => void): void {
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

  /** Like `end`, but requests in flight get `error` and not the time to finish. */
  halt(reason: CloseReason, error: ResourceError): void {
    if (this.closed) return;
    this.#beginEnding(reason);
    this.ending = reason;
    for (const call of this.#calls ?? []) if (!call.isStream) call.reject(error);
    this.#closeIfDrained();
    if (this.closed) return;
    const timer = setTimeout(() => this.close(reason), HALT_MS);
    this.onClosed(() => clearTimeout(timer));
  }

  abort(): void {
    this.shut();
  }

  close(reason: CloseReason): void {
    this.shut(() => this.#channel.close(reason));
  }

  /** Closes the line, once, with `lastWord` as the last thing that the channel hears. */
  protected shut(lastWord?: () => void): void {
    if (this.closed) return;
    this.closed = true;
    lastWord?.();
    this.core.lines.delete(this);
    if (this.#calls) for (const call of this.#calls) call.abort('The client disconnected');
    if (this.#onClosed) for (const action of this.#onClosed) action();
  }

  /** Whether something other than a call still has to answer on this line. */
  protected get owesAnswer(): boolean {
    return false;
  }

  #beginEnding(reason: CloseReason): void {
    if (this.closed || this.ending) return;
    this.ending = reason;
    for (const action of this.#onEnding ?? []) action();
    for (const call of this.#calls ?? []) call.windDown();
  }

  #closeIfDrained(): void {
    if (this.ending && !this.#calls?.size && !this.owesAnswer) this.close(this.ending);
  }
}
