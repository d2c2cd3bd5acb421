import type { Visibility } from '../auth.ts';
import { type Awaitable, andThen, every, within } from '../awaitable.ts';
import type { Core } from '../core.ts';
import type { ResourceEntry } from '../resources/entry.ts';
import type { Listener } from './listener.ts';
import type { Watch } from './watch.ts';

export const LIST_KINDS = ['resources', 'tools', 'prompts'] as const;

export type ListKind = (typeof LIST_KINDS)[number];

/** Changes this close to the first of them are announced together. */
const BURST_MS = 10;

/** How long a new listener waits for a `watchList` to start, before it is served without it. */
const START_MS = 1000;

class List {
  readonly listeners = new Set<Listener>();
  /** When it last changed, or could have without this process knowing. */
  changedAt = Date.now();
  /** Who may know of each change in the current burst. `undefined` stands for everyone. */
  readonly burst = new Set<Visibility | undefined>();
  timer: ReturnType<typeof setTimeout> | undefined;

  endBurst(): (Visibility | undefined)[] {
    const audiences = [...this.burst];
    this.burst.clear();
    clearTimeout(this.timer);
    this.timer = undefined;
    return audiences;
  }
}

/** Announces changes to lists, and runs each `watchList` while anyone listens. */
export class ListChanges {
  readonly #core: Core;
  readonly #lists = { resources: new List(), tools: new List(), prompts: new List() };
  readonly #watches = new Map<ResourceEntry, Watch | undefined>();

  constructor(core: Core) {
    this.#core = core;
  }

  join(listener: Listener, kinds: readonly ListKind[]): Awaitable<void> {
    for (const kind of kinds) this.#lists[kind].listeners.add(listener);
    if (!kinds.includes('resources')) return;

    const starting = [...this.#watches.keys()].flatMap(
      (entry) => this.#watch(entry).starting ?? [],
    );
    if (starting.length === 0) return;
    const started = Promise.allSettled(starting);
    return within(START_MS, started).then((inTime) => {
      // The client may list before the watch can see, so it is told to look again.
      if (!inTime) started.then(() => this.soon('resources'));
    });
  }

  leave(listener: Listener, kinds: readonly ListKind[]): void {
    for (const kind of kinds) {
      const list = this.#lists[kind];
      list.listeners.delete(listener);
      if (list.listeners.size > 0) continue;
      list.endBurst();
      if (kind === 'resources') for (const entry of this.#watches.keys()) this.#unwatch(entry);
    }
  }

  added(entry: ResourceEntry): void {
    this.soon('resources', entry.visibleTo);
    if (!entry.definition.watchList) return;
    this.#watches.set(entry, undefined);
    if (this.#lists.resources.listeners.size > 0) this.#watch(entry);
  }

  removed(entry: ResourceEntry): void {
    this.soon('resources', entry.visibleTo);
    this.#watches.get(entry)?.stop();
    this.#watches.delete(entry);
  }

  /** Announces a change together with those that follow it closely, to those who may see any. */
  soon(kind: ListKind, visibleTo?: Visibility): void {
    const list = this.#lists[kind];
    list.changedAt = Date.now();
    if (list.listeners.size === 0) return;
    list.burst.add(visibleTo);
    list.timer ??= setTimeout(() => this.#announce(kind), BURST_MS);
  }

  /** Announces a change to everyone at once. */
  now(kind: ListKind): void {
    this.#lists[kind].changedAt = Date.now();
    this.#lists[kind].burst.add(undefined);
    this.#announce(kind);
  }

  mayHaveChangedSince(kind: ListKind, time: number): boolean {
    return this.#lists[kind].changedAt > time;
  }

  #announce(kind: ListKind): void {
    const list = this.#lists[kind];
    const audiences = list.endBurst();
    const isPublic = audiences.includes(undefined);
    for (const listener of list.listeners) {
      const isHidden = (visibleTo?: Visibility) =>
        andThen(visibleTo?.(listener.auth), (visible) => !visible);
      andThen(
        !isPublic && every(audiences, isHidden),
        (seesNone) => seesNone || listener.changed(kind),
      );
    }
  }

  #watch(entry: ResourceEntry): Watch {
    const running = this.#watches.get(entry);
    if (running) return running;

    this.#lists.resources.changedAt = Date.now();
    const watch = this.#core.watches.start(
      entry.key,
      (context) => entry.definition.watchList?.(context),
      () => this.soon('resources', entry.visibleTo),
    );
    this.#watches.set(entry, watch);
    // After a failure, the next listener tries again.
    watch.starting?.catch((error) => {
      this.#core.report(error);
      if (this.#watches.get(entry) === watch) this.#watches.set(entry, undefined);
    });
    return watch;
  }

  #unwatch(entry: ResourceEntry): void {
    this.#watches.get(entry)?.stop();
    this.#watches.set(entry, undefined);
  }
}
