import type { Auth } from '../base/auth.ts';
import { isPending } from '../base/awaitable.ts';
import type { Origin } from '../dispatch/origin.ts';
import type { Mounted } from '../features/delegation/delegates.ts';
import type { Access } from '../features/resources/access.ts';
import type { Route } from '../features/resources/registry.ts';
import type { Topic } from './topic-index.ts';

/** Whoever a subscription tells of its changes. */
export interface Receiver {
  readonly auth: Auth | undefined;
  readonly origin: Origin;
  /** Tells of a change now, or as soon as there is room. */
  changed(subscription: Subscription): void;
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
  /** Both are absent while no resource serves the URI. */
  route: Route | undefined;
  topic: Topic | undefined;
  /** The delegate that serves the URI instead. */
  delegated: Mounted | undefined;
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

    const { auth } = this.subscriber;
    const verdict =
      this.route && this.topic
        ? access.allowsUpdates(this.route, auth, this.topic.params)
        : (this.delegated?.allows(auth) ?? false);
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
