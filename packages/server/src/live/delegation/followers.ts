import { type Awaitable, within } from '../../base/awaitable.ts';
import { mask, type Report } from '../../base/errors.ts';
import type { ChangeFeed } from '../../dispatch/change-feed.ts';
import type { DelegateFollower, Delegates, Mounted } from '../../features/delegation/delegates.ts';
import { identify } from './addresses.ts';
import type { Callers } from './callers.ts';
import { Follower, type Listening } from './follower.ts';

/** How long a new subscriber waits for the delegates to watch their lists, before it is served anyway. */
const START_MS = 1000;

interface Joined {
  readonly follower: Follower;
  /** The name of its address, once it is among the recipients. */
  readonly address: Promise<string>;
  readonly watches: Map<Mounted, AbortController>;
}

interface FollowerParts {
  readonly delegates: Delegates;
  readonly callers: Callers;
  readonly feed: ChangeFeed;
  readonly report: Report;
}

/** Lets delegates reach the subscribers in this process, and has them watch their lists meanwhile. */
export class Followers implements DelegateFollower {
  readonly #parts: FollowerParts;
  /** A subscriber has no state here until there is a delegate. */
  readonly #subscribers = new Map<Listening, Joined | undefined>();

  constructor(parts: FollowerParts) {
    this.#parts = parts;
    parts.delegates.follow(this);
    parts.feed.read(({ type }) => {
      if (type !== 'gap' || parts.delegates.all.size === 0) return;
      for (const subscriber of this.#subscribers.keys()) {
        for (const kind of subscriber.lists) if (kind !== 'resources') subscriber.changed(kind);
      }
    });
  }

  join(subscriber: Listening): Awaitable<unknown> {
    const { all } = this.#parts.delegates;
    this.#subscribers.set(subscriber, undefined);
    if (all.size === 0) return undefined;
    return within(
      START_MS,
      Promise.all([...all].map((mounted) => this.#watch(subscriber, mounted))),
    );
  }

  attached(subscriber: Listening): void {
    this.#subscribers.get(subscriber)?.follower.attached();
  }

  leave(subscriber: Listening): void {
    const joined = this.#subscribers.get(subscriber);
    this.#subscribers.delete(subscriber);
    if (!joined) return;
    const { callers, report } = this.#parts;
    joined.follower.close();
    joined.address.then((name) => callers.removeRecipient(name, joined.follower), report);
    for (const watch of joined.watches.values()) watch.abort();
  }

  added(mounted: Mounted): void {
    this.#parts.callers.start();
    for (const subscriber of this.#subscribers.keys()) void this.#watch(subscriber, mounted);
  }

  removed(mounted: Mounted): void {
    for (const joined of this.#subscribers.values()) {
      joined?.watches.get(mounted)?.abort();
      joined?.watches.delete(mounted);
    }
  }

  async #watch(subscriber: Listening, mounted: Mounted): Promise<void> {
    const { delegates, report } = this.#parts;
    const { address, watches } = this.#subscribers.get(subscriber) ?? this.#enter(subscriber);
    const controller = new AbortController();
    const { signal } = controller;
    const { origin, auth, lists } = subscriber;
    watches.set(mounted, controller);
    try {
      await address;
      if (lists.length === 0 || !(await mounted.allows(auth))) return;
      const caller = await delegates.callerOf({ origin, auth, signal }, mounted);
      if (!signal.aborted) await mounted.delegate.watch?.(undefined, { caller, signal });
    } catch (error) {
      if (!signal.aborted) mask(error, report);
      controller.abort();
    }
  }

  #enter(subscriber: Listening): Joined {
    const follower = new Follower(subscriber);
    const address = identify(subscriber.origin, subscriber.auth).then(({ address: { name } }) => {
      this.#parts.callers.addRecipient(name, follower);
      return name;
    });
    const joined = { follower, address, watches: new Map() };
    this.#subscribers.set(subscriber, joined);
    return joined;
  }
}
