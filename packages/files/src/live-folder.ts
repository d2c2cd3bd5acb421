import { setImmediate } from 'node:timers/promises';
import type { WatchContext } from '@mcp-resources/server';
import { type Fingerprint, fingerprintOf } from './describe.ts';
import { DiskWatcher } from './disk-watcher.ts';
import { FolderReader } from './folder-reader.ts';
import { POLL_MS, type Settings } from './options.ts';
import { parentOf } from './paths.ts';
import { Burst, sweep, Turns } from './scheduling.ts';
import { type Trail, trailOf } from './trail.ts';
import type { Tree } from './tree.ts';

interface Subscription {
  /** As the client spelt it, but without a last `/`. */
  readonly path: string;
  /** Not the whole context, which would be most of what a subscription costs. */
  readonly notify: WatchContext['notify'];
  readonly report: WatchContext['report'];
  /** The real path of what it named when last looked up, if anything. */
  target: string | undefined;
  /** What that was like then. */
  fingerprint: Fingerprint | undefined;
  /** The places where a change could matter to it, each as `anySpelling` gives it. */
  trail: readonly string[];
}

/** What happened since subscribers were last told. */
class Pending {
  /** Folders whose entries changed. A folder's content is its entries, with their sizes and times. */
  readonly folders = new Set<string>();
  readonly #paths = new Set<string>();
  readonly #spellings = new Set<string>();

  touch(path: string): void {
    this.#paths.add(path);
    this.#spellings.add(anySpelling(path));
  }

  crosses(trail: readonly string[]): boolean {
    return trail.some((place) => this.#spellings.has(place));
  }

  covers(path: string): boolean {
    return this.#paths.has(path) || (path !== '' && this.covers(parentOf(path)));
  }
}

/** Turns changes on disk into notifications. All listeners share one watcher, while there are any. */
export class LiveFolder {
  readonly #currentSettings: () => Settings;
  readonly #newTree: () => Tree;
  readonly #subscriptions = new Set<Subscription>();
  readonly #listListeners = new Set<WatchContext>();
  readonly #allListeners = new Set<WatchContext>();
  readonly #updates = new Burst(() => this.#flush(), { pauseMs: 5, longestMs: 100 });
  readonly #listChanges = announcer(this.#listListeners);
  readonly #allChanges = announcer(this.#allListeners);
  /** Look-ups take turns, so that an older answer cannot replace a newer one. */
  readonly #turns = new Turns();
  readonly #folders = new FolderReader();
  #lookUps = 0;
  #pending = new Pending();
  #watcher: DiskWatcher | undefined;
  /** The settings that the watcher was given. */
  #watched: Settings;
  #stopping = new AbortController();

  constructor(currentSettings: () => Settings, newTree: () => Tree) {
    this.#currentSettings = currentSettings;
    this.#watched = currentSettings();
    this.#newTree = newTree;
  }

  /** Nothing is refused: a hidden or foreign path is like a file that never comes to exist. */
  watch(path: string, context: WatchContext): Promise<void> {
    const subscription: Subscription = {
      path: path.replace(/(?<=.)\/$/, ''),
      notify: context.notify,
      report: context.report,
      target: undefined,
      fingerprint: undefined,
      trail: [],
    };
    this.#join(this.#subscriptions, subscription, context);
    // Not awaited here, where the context would be kept through a queue of thousands.
    return this.#turns.take(async () => void (await this.#lookUp(subscription, this.#newTree())));
  }

  async watchList(context: WatchContext): Promise<void> {
    this.#join(this.#listListeners, context, context);
    await this.#watcher?.ready;
  }

  /** Like `watchList`, but an edit counts too. The scan would not tell of one, so this waits for all of it. */
  async watchAll(context: WatchContext): Promise<void> {
    this.#join(this.#allListeners, context, context);
    await this.#watcher?.reachAll();
  }

  #join<Listener>(group: Set<Listener>, listener: Listener, context: WatchContext): void {
    group.add(listener);
    context.onStop(() => {
      group.delete(listener);
      const groups = [this.#subscriptions, this.#listListeners, this.#allListeners];
      if (groups.every(({ size }) => size === 0)) this.#stop();
    });
    if (group.has(listener) && !this.#watcher) this.#start();
  }

  #start(): void {
    this.#watchRoot(this.#currentSettings());
    this.#stopping = new AbortController();
    const { signal } = this.#stopping;
    const following = setInterval(() => this.#followRoot(), POLL_MS);
    signal.addEventListener('abort', () => clearInterval(following));
    sweep(
      () => this.#subscriptions,
      (subscription) => this.#lookAgain(subscription),
      signal,
    );
  }

  /** When a link on the way to the root leads elsewhere, anything may have changed. */
  #followRoot(): void {
    const settings = this.#currentSettings();
    if (settings === this.#watched) return;
    this.#watchRoot(settings);
    this.#watcher?.reachAll().then(() => this.#allChanges.trigger());
    this.#pending.touch('');
    this.#updates.trigger();
    this.#listChanges.trigger();
  }

  #watchRoot(settings: Settings): void {
    this.#watched = settings;
    this.#watcher?.close();
    this.#watcher = new DiskWatcher(settings, {
      touched: (path) => {
        this.#pending.touch(path);
        this.#updates.trigger();
      },
      entryChanged: (folder) => {
        this.#pending.folders.add(folder);
        this.#allChanges.trigger();
      },
      listChanged: () => {
        this.#listChanges.trigger();
        this.#allChanges.trigger();
      },
      failed: (error) => this.#report(error),
    });
  }

  #stop(): void {
    this.#stopping.abort();
    this.#updates.cancel();
    this.#listChanges.cancel();
    this.#allChanges.cancel();
    this.#pending = new Pending();
    this.#watcher?.close();
    this.#watcher = undefined;
  }

  #flush(): void {
    this.#turns.take(() => this.#notifySubscribers()).catch((error) => this.#report(error));
  }

  /** Only a subscription whose trail was touched costs a look at the disk. */
  async #notifySubscribers(): Promise<void> {
    const pending = this.#pending;
    this.#pending = new Pending();
    const tree = this.#newTree();
    for (const subscription of [...this.#subscriptions]) {
      const { target, trail, report } = subscription;
      const hasNewEntries = target !== undefined && pending.folders.has(target);
      const differs =
        (hasNewEntries || pending.crosses(trail)) &&
        (await this.#lookUp(subscription, tree).catch(report));
      const isTouched = target !== undefined && pending.covers(target);
      if (differs || hasNewEntries || isTouched) subscription.notify();
    }
  }

  /**
   * A write on a network share, or through another hard link, sends no event. And polling misses a
   * folder that goes and comes back between two rounds, which a look-up may have found missing.
   */
  async #lookAgain(subscription: Subscription): Promise<number> {
    const look = () => this.#lookUp(subscription, this.#newTree());
    // A failing disk would be reported on every round, and any read tells of it.
    if (await this.#turns.take(look).catch(() => false)) subscription.notify();
    return subscription.fingerprint?.paths ?? 1;
  }

  /** Brings a subscription up to date, and says whether what it names differs from the last time. */
  async #lookUp(subscription: Subscription, tree: Tree): Promise<boolean> {
    const { path } = subscription;
    if (!this.#subscriptions.has(subscription)) return false;
    // A look-up may need no I/O, and a run of thousands must not hold up the reads.
    if (++this.#lookUps % 100 === 0) await setImmediate();
    const { places, isBroken } = await this.#follow(path);
    const entry = isBroken ? undefined : await tree.find(path);
    const target = entry?.realPath;
    // On some disks the real path differs with no link on the way, as in its case.
    if (target !== undefined && target !== places.at(-1)) {
      places.push(...(await this.#follow(target)).places);
    }
    const fingerprint = entry && (await fingerprintOf(tree, entry));
    const differs =
      target !== subscription.target || fingerprint?.text !== subscription.fingerprint?.text;
    Object.assign(subscription, { target, fingerprint, trail: places.map(anySpelling) });
    return differs;
  }

  /** Each folder on the way is watched before it is looked in, so no later change is missed. */
  #follow(path: string): Promise<Trail> {
    const reach = async (folder: string) => this.#watcher?.reach(folder);
    return trailOf(this.#watched.root, path, this.#folders, reach);
  }

  #report(error: unknown): void {
    const [subscription] = this.#subscriptions;
    const [listListener] = [...this.#listListeners, ...this.#allListeners];
    (listListener ?? subscription)?.report(error);
  }
}

function announcer(listeners: ReadonlySet<WatchContext>): Burst {
  const announce = () => {
    for (const { notify } of listeners) notify();
  };
  return new Burst(announce, { pauseMs: 100, longestMs: 2000 });
}

/** A client may spell a name in another Unicode form, and on some disks in another case. */
function anySpelling(path: string): string {
  return path.normalize().toLowerCase();
}
