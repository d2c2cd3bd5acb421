import type { Auth } from '../base/auth.ts';
import { type Awaitable, isPending } from '../base/awaitable.ts';
import type { ListKind } from '../dispatch/change-feed.ts';
import type { Origin } from '../dispatch/request.ts';
import type { Mounted } from '../features/delegation/delegates.ts';
import type { Access } from '../features/resources/access.ts';
import type { Route } from '../features/resources/registry.ts';
import type { Topic } from './topics.ts';
import type { Watch } from './watch.ts';

/** Where notifications go: a channel that can be full. */
export interface Output {
  /** The caller, as last confirmed by `authenticate`. */
  readonly auth: Auth | undefined;
  /** Whether the channel has asked for a pause. */
  readonly full: boolean;
  /** Whether a graceful end has begun. */
  readonly isEnding: boolean;
  send(json: string): void;
  /** Sends a message that the client can do without. */
  offer(json: string): void;
  /** The error for a message that is too large to send, if it is. */
  sizeError(json: string): Error | undefined;
  /** Has `waiter` flushed when the channel drains. */
  waitForDrain(waiter: { flush(): void }): void;
  stopWaiting(waiter: { flush(): void }): void;
}

/** A subscriber, as those who tell it of changes know it. */
export interface Receiver {
  readonly auth: Auth | undefined;
  readonly origin: Origin;
  /** The lists that it follows. */
  readonly lists: readonly ListKind[];
  /** Tells of a change now, or as soon as there is room. */
  changed(subject: Subscription | ListKind): void;
  /** Settles once it gets what delegates send to its caller. */
  becomeReachable(): Promise<unknown>;
}

/**
 * One subscriber's interest in one URI. It has a state, and while it is active, a clearance:
 *
 *     starting --activate--> active --end--> ended
 *
 *     none --an async rule is asked--> asking --it allows--> granted --the change is sent--> none
 *                                         `---it denies---> none
 *
 * A change that comes during `starting` or `asking` is noted as missed, and handled when that is over.
 */
export class Subscription {
  readonly subscriber: Receiver;
  /** As the client spelt it. */
  readonly uri: string;
  state: 'starting' | 'active' | 'ended' = 'starting';
  /** While it is starting: settles when it is active or refused. */
  started: Promise<void> | undefined;
  /** Both are absent while no entry serves the URI. */
  route: Route | undefined;
  topic: Topic | undefined;
  /** The delegate that serves the URI instead. */
  delegated: Mounted | undefined;
  /** Its topic's watch, or the one that it has of its own with the delegates. */
  watch: Watch | undefined;
  /** The key of the spelling under which it was first served, where that is not its own. */
  servedKey: string | undefined;
  /** Its notification, which is the same every time. */
  json: string | undefined;
  #clearance: 'none' | 'asking' | 'granted' = 'none';
  #hasMissed = false;

  constructor(subscriber: Receiver, uri: string) {
    this.subscriber = subscriber;
    this.uri = uri;
  }

  /** Notes a change that cannot be told yet. */
  miss(): void {
    this.#hasMissed = true;
  }

  activate(): void {
    this.state = 'active';
    this.started = undefined;
    if (this.#hasMissed) this.subscriber.changed(this);
  }

  /** Tells of a change that the access rules have already allowed. */
  grant(): void {
    this.#clearance = 'granted';
    this.subscriber.changed(this);
  }

  /** Whether the rules of what serves it let its subscriber hear of a change. */
  isAllowed(access: Access): Awaitable<boolean> {
    const { route, topic, delegated, subscriber } = this;
    if (route && topic) return access.allowsUpdates(route, subscriber.auth, topic.params);
    return delegated?.allows(subscriber.auth) ?? false;
  }

  /**
   * Whether a change may be sent now. The rules are asked each time, since permission can be withdrawn.
   * Where they take time, this gives the wait, and an allowed change comes back through `grant`.
   */
  clear(access: Access): boolean | PromiseLike<void> {
    const clearance = this.#clearance;
    this.#hasMissed = clearance === 'asking';
    if (clearance === 'asking') return false;
    this.#clearance = 'none';
    if (clearance === 'granted') return true;

    const verdict = this.isAllowed(access);
    if (!isPending(verdict)) return verdict;
    this.#clearance = 'asking';
    return verdict.then((allowed) => {
      if (this.#clearance !== 'asking') return;
      this.#clearance = 'none';
      if (allowed) this.grant();
      else if (this.#hasMissed) this.subscriber.changed(this);
    });
  }
}
