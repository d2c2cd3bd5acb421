import type { TenantOf } from '../../base/auth.ts';
import { type Awaitable, andThen, within } from '../../base/awaitable.ts';
import { mask, notFound, type Report } from '../../base/errors.ts';
import type { Timeouts } from '../../base/options.ts';
import type { Change, ChangeFeed } from '../../dispatch/change-feed.ts';
import type { DelegateFollower, Delegates, Mounted } from '../../features/delegation/delegates.ts';
import { uriKey } from '../../features/resources/uri-key.ts';
import type { Subscription } from '../subscription.ts';
import { Groups } from './groups.ts';

interface DelegatedParts {
  readonly delegates: Delegates;
  readonly feed: ChangeFeed;
  readonly tenantOf: TenantOf;
  readonly timeouts: Timeouts;
  readonly report: Report;
}

/** The subscriptions to URIs that no entry serves, each with the delegate that does, if any. */
export class DelegatedSubscriptions implements DelegateFollower {
  readonly #parts: DelegatedParts;
  /** Each one's watch. Those that have none wait for a delegate to be mounted. */
  readonly #watches = new Map<Subscription, AbortController | undefined>();
  readonly #byUri = new Groups<Subscription>();

  constructor(parts: DelegatedParts) {
    this.#parts = parts;
    parts.delegates.follow(this);
    parts.feed.read((change) => this.#watches.size > 0 && this.#announce(change));
  }

  mayServe(uri: string): boolean {
    return this.#parts.delegates.mayServe('resources', uri);
  }

  /** Starts a new subscription. Rejects if no delegate has its URI for this subscriber. */
  async begin(subscription: Subscription): Promise<void> {
    const { timeouts, report } = this.#parts;
    const starting = this.#start(subscription);
    if (await within(timeouts.watchStartMs, starting)) {
      if (!(await starting)) throw notFound(subscription.uri);
      return;
    }
    // Its subscriber may read before the watch can see, and so is told to look again.
    starting.then(
      () => subscription.subscriber.changed(subscription),
      (error) => mask(error, report),
    );
  }

  /** Takes a subscription that cannot be refused. Tells whether a delegate serves it. */
  async adopt(subscription: Subscription): Promise<boolean> {
    await this.begin(subscription).catch((error) => mask(error, this.#parts.report));
    return subscription.delegated !== undefined;
  }

  release(subscription: Subscription): void {
    if (!this.#watches.has(subscription)) return;
    this.#stop(subscription);
    this.#watches.delete(subscription);
    this.#byUri.delete(uriKey(subscription.uri), subscription);
  }

  added(): void {
    for (const [subscription, watch] of this.#watches) {
      if (!watch) this.adopt(subscription).then((isServed) => isServed && subscription.grant());
    }
  }

  /** A resource's going is a change, for those who could see it. */
  removed(mounted: Mounted): void {
    for (const subscription of this.#watches.keys()) {
      if (subscription.delegated !== mounted) continue;
      this.#stop(subscription);
      const couldSee: Awaitable<boolean> =
        mounted.owner?.visibleTo?.(subscription.subscriber.auth) ?? true;
      andThen(couldSee, (isTold) => isTold && subscription.grant());
      void this.adopt(subscription);
    }
  }

  async #start(subscription: Subscription): Promise<boolean> {
    const { uri, subscriber } = subscription;
    this.#watches.set(subscription, undefined);
    this.#byUri.add(uriKey(uri), subscription);
    if (!this.mayServe(uri)) return false;

    const controller = new AbortController();
    const { signal } = controller;
    const { origin, auth } = subscriber;
    this.#watches.set(subscription, controller);
    try {
      const found = await this.#parts.delegates.find('resources', uri, { origin, auth, signal });
      if (signal.aborted) return false;
      if (!found) {
        this.#stop(subscription);
        return false;
      }
      if (found.mounted.isOver) return await this.#start(subscription);
      subscription.delegated = found.mounted;
      await found.mounted.delegate.watch?.(uri, { caller: found.caller, signal });
      return true;
    } catch (error) {
      if (signal.aborted) return false;
      this.#stop(subscription);
      throw error;
    }
  }

  #stop(subscription: Subscription): void {
    subscription.delegated = undefined;
    this.#watches.get(subscription)?.abort();
    this.#watches.set(subscription, undefined);
  }

  #announce(change: Change): void {
    const { type, tenant } = change;
    const concerned =
      type === 'uri'
        ? this.#byUri.get(uriKey(change.uri))
        : type === 'gap'
          ? this.#byUri.all()
          : [];
    for (const subscription of concerned) {
      const { subscriber } = subscription;
      if (tenant === undefined || this.#parts.tenantOf(subscriber.auth) === tenant) {
        subscriber.changed(subscription);
      }
    }
  }
}
