import { setLastingAlarm } from '../base/alarm.ts';
import { both, type Visibility } from '../base/auth.ts';
import { type Awaitable, andThen, every } from '../base/awaitable.ts';
import { type Change, LIST_KINDS, type ListKind } from '../dispatch/change-feed.ts';
import type { Mounted } from '../features/delegation/delegates.ts';
import type { ResourceEntry } from '../features/resources/entry.ts';
import type { RegistryFollower } from '../features/resources/registry.ts';
import type { Receiver } from './subscription.ts';
import type { LiveServices } from './topics.ts';
import { Watch } from './watch.ts';

/** Changes this close to the first of them are announced together. */
const BURST_MS = 10;

class List {
  readonly listeners = new Set<Receiver>();
  /** When it last changed, or could have without this process knowing. */
  changedAt = Date.now();
  /** Whether it has had a change for only some callers, whose time the others must not learn. */
  hasPrivateChanges = false;
  /** Who may know of each change in the current burst, and in which tenants. `undefined` stands for all. */
  readonly burst = new Map<Visibility | undefined, Set<string | undefined>>();
  cancelAlarm: (() => void) | undefined;
}

/** Announces changes to lists, and has each source and delegate watch its list while anyone listens. */
export class ListChanges implements RegistryFollower {
  readonly #services: LiveServices;
  readonly #lists = { resources: new List(), tools: new List(), prompts: new List() };
  readonly #watches = new Map<ResourceEntry, Watch>();
  /** Every subscriber. A delegate's lists differ by caller, so each has watches of its own. */
  readonly #subscribers = new Map<Receiver, Map<Mounted, Watch> | undefined>();

  constructor(services: LiveServices) {
    this.#services = services;
    services.registry.follow(this);
    services.delegates.onChange((mounted) => {
      for (const [subscriber, watches] of this.#subscribers) {
        watches?.get(mounted)?.stop();
        watches?.delete(mounted);
        if (!mounted.isOver) this.#watchDelegate(subscriber, mounted);
      }
    });
    services.feed.read((change) => {
      if (change.type === 'list') this.#changed(change);
      if (change.type !== 'gap') return;
      // Only a delegate's tools and prompts can change on another replica.
      const kinds = services.delegates.all.size > 0 ? LIST_KINDS : (['resources'] as const);
      for (const kind of kinds) this.#changed({ type: 'list', kind });
    });
  }

  join(subscriber: Receiver): Awaitable<void> {
    this.#subscribers.set(subscriber, undefined);
    for (const kind of subscriber.lists) this.#lists[kind].listeners.add(subscriber);
    const own = subscriber.lists.includes('resources') ? [...this.#watches.values()] : [];
    const starting = [
      ...own.map((watch) => watch.ensure()),
      ...[...this.#services.delegates.all].map((mounted) =>
        this.#watchDelegate(subscriber, mounted),
      ),
    ];
    if (starting.some(Boolean)) return Promise.all(starting).then(() => {});
  }

  leave(subscriber: Receiver): void {
    for (const watch of this.#subscribers.get(subscriber)?.values() ?? []) watch.stop();
    this.#subscribers.delete(subscriber);
    for (const kind of subscriber.lists) {
      const { listeners } = this.#lists[kind];
      if (!listeners.delete(subscriber) || listeners.size > 0) continue;
      this.#endBurst(kind);
      if (kind === 'resources') for (const watch of this.#watches.values()) watch.stop();
    }
  }

  added(entry: ResourceEntry): void {
    if (!entry.definition.watchList) return;
    const list = this.#lists.resources;
    const watch = new Watch(this.#services.watches, {
      source: entry.key,
      key: entry.key,
      begin(context) {
        list.changedAt = Date.now();
        return entry.definition.watchList?.(context);
      },
      notify: ({ visibleTo, tenant } = {}) => {
        list.hasPrivateChanges ||= visibleTo !== undefined;
        this.#services.feed.listChanged('resources', both(entry.visibleTo, visibleTo), tenant);
      },
    });
    this.#watches.set(entry, watch);
    if (list.listeners.size > 0) watch.ensure();
  }

  removed(entry: ResourceEntry): void {
    this.#watches.get(entry)?.stop();
    this.#watches.delete(entry);
  }

  mayHaveChangedSince(kind: ListKind, time: number): boolean {
    const { changedAt, hasPrivateChanges } = this.#lists[kind];
    return hasPrivateChanges || changedAt > time;
  }

  #watchDelegate(subscriber: Receiver, mounted: Mounted): Promise<void> | undefined {
    const watch = new Watch(this.#services.watches, {
      source: `delegate ${mounted.rank}`,
      begin: async ({ signal }) => {
        await subscriber.becomeReachable();
        if (subscriber.lists.length === 0 || !(await mounted.allows(subscriber.auth))) return;
        const caller = await this.#services.delegates.callerOf(subscriber, mounted);
        if (!signal.aborted) await mounted.delegate.watch?.(undefined, { caller, signal });
      },
      notify() {
        for (const kind of subscriber.lists) subscriber.changed(kind);
      },
    });
    const watches = this.#subscribers.get(subscriber) ?? new Map<Mounted, Watch>();
    this.#subscribers.set(subscriber, watches.set(mounted, watch));
    return watch.ensure();
  }

  #changed({ kind, visibleTo, tenant, inBurst }: Change & { type: 'list' }): void {
    const list = this.#lists[kind];
    list.changedAt = Date.now();
    list.hasPrivateChanges ||= tenant !== undefined;
    if (list.listeners.size === 0) return;
    list.burst.set(visibleTo, (list.burst.get(visibleTo) ?? new Set()).add(tenant));
    if (inBurst) list.cancelAlarm ??= setLastingAlarm(BURST_MS, () => this.#endBurst(kind), true);
    else this.#endBurst(kind);
  }

  /** Tells each listener who may know of any change in the burst. */
  #endBurst(kind: ListKind): void {
    const list = this.#lists[kind];
    const audiences = [...list.burst];
    const isPublic = list.burst.get(undefined)?.has(undefined);
    list.burst.clear();
    list.cancelAlarm?.();
    list.cancelAlarm = undefined;
    for (const listener of list.listeners) {
      const { auth } = listener;
      const isOutside = ([visibleTo, tenants]: (typeof audiences)[number]) =>
        !(tenants.has(undefined) || tenants.has(this.#services.tenantOf(auth))) ||
        andThen(visibleTo?.(auth) ?? true, (isVisible) => !isVisible);
      const seesNone = !isPublic && every(audiences, isOutside);
      andThen(seesNone, (isLeftOut) => isLeftOut || listener.changed(kind));
    }
  }
}
