import { setLastingAlarm } from '../base/alarm.ts';
import {
  type AccessRule,
  type Auth,
  both,
  type TenantOf,
  type Visibility,
  visibility,
} from '../base/auth.ts';
import { type Awaitable, andThen, every, within } from '../base/awaitable.ts';
import type { Report } from '../base/errors.ts';
import type { Change, ChangeFeed, ListKind } from '../dispatch/change-feed.ts';
import type { ResourceEntry } from '../features/resources/entry.ts';
import type { RegistryFollower, ResourceRegistry } from '../features/resources/registry.ts';
import type { Watch, Watches } from './watch.ts';

/** Whoever hears of changes to lists. */
export interface ListFollower {
  readonly auth: Auth | undefined;
  changed(kind: ListKind): void;
}

interface ListChangeParts {
  readonly registry: ResourceRegistry;
  readonly feed: ChangeFeed;
  readonly watches: Watches;
  readonly tenantOf: TenantOf;
  readonly report: Report;
}

/** Changes this close to the first of them are announced together. */
const BURST_MS = 10;

/** How long a new follower waits for a `watchList` to start, before it is served without it. */
const START_MS = 1000;

type Audience = [visibleTo: Visibility | undefined, tenants: Set<string | undefined>];

class List {
  readonly followers = new Set<ListFollower>();
  /** When it last changed, or could have without this process knowing. */
  changedAt = Date.now();
  /** Whether it has had a change for only some callers, whose time the others must not learn. */
  hasPrivateChanges = false;
  /** Who may know of each change in the current burst, and in which tenants. `undefined` stands for all. */
  readonly burst = new Map<Visibility | undefined, Set<string | undefined>>();
  cancelAlarm: (() => void) | undefined;

  endBurst(): Audience[] {
    const audiences = [...this.burst];
    this.burst.clear();
    this.cancelAlarm?.();
    this.cancelAlarm = undefined;
    return audiences;
  }
}

/** Announces changes to lists, and runs each `watchList` while anyone listens. */
export class ListChanges implements RegistryFollower {
  readonly #parts: ListChangeParts;
  readonly #lists = { resources: new List(), tools: new List(), prompts: new List() };
  readonly #watches = new Map<ResourceEntry, Watch | undefined>();

  constructor(parts: ListChangeParts) {
    this.#parts = parts;
    parts.registry.follow(this);
    parts.feed.read((change) => {
      if (change.type === 'gap') this.#changed({ type: 'list', kind: 'resources' });
      else if (change.type === 'list') this.#changed(change);
    });
  }

  join(follower: ListFollower, kinds: readonly ListKind[]): Awaitable<void> {
    for (const kind of kinds) this.#lists[kind].followers.add(follower);
    if (!kinds.includes('resources')) return;

    const starting = [...this.#watches.keys()].flatMap(
      (entry) => this.#watch(entry).starting ?? [],
    );
    if (starting.length === 0) return;
    const started = Promise.allSettled(starting);
    return within(START_MS, started).then((inTime) => {
      // The client may list before the watch can see, so it is told to look again.
      if (!inTime) started.then(() => this.#parts.feed.listChanged('resources', undefined));
    });
  }

  leave(follower: ListFollower, kinds: readonly ListKind[]): void {
    for (const kind of kinds) {
      const list = this.#lists[kind];
      list.followers.delete(follower);
      if (list.followers.size > 0) continue;
      list.endBurst();
      if (kind === 'resources') for (const entry of this.#watches.keys()) this.#unwatch(entry);
    }
  }

  added(entry: ResourceEntry): void {
    if (!entry.definition.watchList) return;
    this.#watches.set(entry, undefined);
    if (this.#lists.resources.followers.size > 0) this.#watch(entry);
  }

  removed(entry: ResourceEntry): void {
    this.#watches.get(entry)?.stop();
    this.#watches.delete(entry);
  }

  mayHaveChangedSince(kind: ListKind, time: number): boolean {
    const { changedAt, hasPrivateChanges } = this.#lists[kind];
    return hasPrivateChanges || changedAt > time;
  }

  #changed({ kind, visibleTo, tenant, inBurst }: Change & { type: 'list' }): void {
    const list = this.#lists[kind];
    list.changedAt = Date.now();
    list.hasPrivateChanges ||= tenant !== undefined;
    if (list.followers.size === 0) return;
    const tenants = list.burst.get(visibleTo) ?? new Set();
    list.burst.set(visibleTo, tenants.add(tenant));
    if (inBurst) list.cancelAlarm ??= setLastingAlarm(BURST_MS, () => this.#announce(kind), true);
    else this.#announce(kind);
  }

  #announce(kind: ListKind): void {
    const list = this.#lists[kind];
    const audiences = list.endBurst();
    const isPublic = audiences.some(([visibleTo, tenants]) => !visibleTo && tenants.has(undefined));
    for (const follower of list.followers) {
      const isOutside = ([visibleTo, tenants]: Audience) =>
        !(tenants.has(undefined) || tenants.has(this.#parts.tenantOf(follower.auth))) ||
        andThen(visibleTo?.(follower.auth) ?? true, (visible) => !visible);
      andThen(
        !isPublic && every(audiences, isOutside),
        (seesNone) => seesNone || follower.changed(kind),
      );
    }
  }

  #watch(entry: ResourceEntry): Watch {
    const running = this.#watches.get(entry);
    if (running) return running;

    this.#lists.resources.changedAt = Date.now();
    const watch = this.#parts.watches.start(
      entry.key,
      (context) =>
        entry.definition.watchList?.({
          ...context,
          forCallers: (allow) => this.#notifier(entry, allow, context.signal),
        }),
      (tenant) => this.#parts.feed.listChanged('resources', entry.visibleTo, tenant),
    );
    this.#watches.set(entry, watch);
    // After a failure, the next follower tries again.
    watch.starting?.catch((error) => {
      this.#parts.report(error);
      if (this.#watches.get(entry) === watch) this.#watches.set(entry, undefined);
    });
    return watch;
  }

  #notifier(entry: ResourceEntry, allow: AccessRule, signal: AbortSignal) {
    if (typeof allow !== 'function') throw new TypeError('forCallers takes an access rule');
    const { feed, report } = this.#parts;
    const visibleTo = both(entry.visibleTo, visibility({ allow }, report));
    this.#lists.resources.hasPrivateChanges = true;
    return { notify: () => void (signal.aborted || feed.listChanged('resources', visibleTo)) };
  }

  #unwatch(entry: ResourceEntry): void {
    this.#watches.get(entry)?.stop();
    this.#watches.set(entry, undefined);
  }
}
