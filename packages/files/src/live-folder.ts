import type { WatchContext } from '@mcp-resources/server';
import { Burst } from './burst.ts';
import { DiskWatcher } from './disk-watcher.ts';
import type { Settings } from './options.ts';
import { parentOf } from './paths.ts';
import type { Tree } from './tree.ts';

interface Subscription {
  /** As the client spelt it, but without a last `/`. */
  readonly path: string;
  readonly context: WatchContext;
  /** The real path of what it named when last looked up, if anything. */
  target: string | undefined;
}

/** What happened since subscribers were last told. */
class Changes {
  readonly #paths = new Set<string>();
  hasMoves = false;
  isRescanned = false;

  touch(path: string): void {
    // A folder's content is its entries, with their sizes and times.
    this.#paths.add(path.normalize()).add(parentOf(path).normalize());
  }

  affect(path: string | undefined): boolean {
    return this.isRescanned || (path !== undefined && this.#paths.has(path.normalize()));
  }
}

/** Turns changes on disk into notifications. All listeners share one watcher, while there are any. */
export class LiveFolder {
  readonly #settings: Settings;
  readonly #newTree: () => Tree;
  readonly #subscriptions = new Set<Subscription>();
  readonly #listListeners = new Set<WatchContext>();
  readonly #updates = new Burst(() => this.#flush(), { pauseMs: 20, longestMs: 100 });
  readonly #listChanges = new Burst(() => this.#announce(), { pauseMs: 100, longestMs: 2000 });
  #changes = new Changes();
  #turn: Promise<unknown> = Promise.resolve();
  #watcher: DiskWatcher | undefined;

  constructor(settings: Settings, newTree: () => Tree) {
    this.#settings = settings;
    this.#newTree = newTree;
  }

  /** Nothing is refused: a hidden or foreign path is like a file that never comes to exist. */
  async watch(path: string, context: WatchContext): Promise<void> {
    const subscription: Subscription = {
      path: path.replace(/(?<=.)\/$/, ''),
      context,
      target: undefined,
    };
    await this.#join(this.#subscriptions, subscription, context.signal);
    await this.#inTurn(() => this.#lookUp(subscription, this.#newTree()));
  }

  watchList(context: WatchContext): Promise<void> {
    return this.#join(this.#listListeners, context, context.signal);
  }

  async #join<Listener>(
    group: Set<Listener>,
    listener: Listener,
    signal: AbortSignal,
  ): Promise<void> {
    if (signal.aborted) return;
    group.add(listener);
    signal.addEventListener('abort', () => {
      group.delete(listener);
      if (this.#subscriptions.size + this.#listListeners.size === 0) this.#stop();
    });
    this.#watcher ??= this.#start();
    await this.#watcher.ready;
  }

  #start(): DiskWatcher {
    return new DiskWatcher(this.#settings, {
      edited: (path) => {
        this.#changes.touch(path);
        this.#updates.trigger();
      },
      moved: (path) => {
        this.#changes.touch(path);
        this.#changes.hasMoves = true;
        this.#updates.trigger();
        this.#listChanges.trigger();
      },
      rescanned: () => {
        this.#changes.isRescanned = true;
        this.#updates.trigger();
        this.#listChanges.trigger();
      },
      failed: (error) => this.#report(error),
    });
  }

  #stop(): void {
    this.#updates.cancel();
    this.#listChanges.cancel();
    this.#changes = new Changes();
    this.#watcher?.close().catch((error) => this.#report(error));
    this.#watcher = undefined;
  }

  #announce(): void {
    for (const { notify } of this.#listListeners) notify();
  }

  #flush(): void {
    this.#inTurn(() => this.#notifySubscribers()).catch((error) => this.#report(error));
  }

  async #notifySubscribers(): Promise<void> {
    const changes = this.#changes;
    this.#changes = new Changes();
    const tree = this.#newTree();
    for (const subscription of [...this.#subscriptions]) {
      const { path, target } = subscription;
      const isTouched = changes.affect(path) || changes.affect(target);
      // A move anywhere can matter to a path that is missing or goes through a link.
      if (!isTouched && !(changes.hasMoves && target !== path)) continue;
      await this.#lookUp(subscription, tree);
      const isEdited = isTouched && target !== undefined;
      if (isEdited || subscription.target !== target) subscription.context.notify();
    }
  }

  async #lookUp(subscription: Subscription, tree: Tree): Promise<void> {
    subscription.target = (await tree.find(subscription.path))?.realPath;
  }

  /** Look-ups take turns, so that an older answer cannot replace a newer one. */
  #inTurn(task: () => Promise<unknown>): Promise<unknown> {
    const done = this.#turn.then(task);
    this.#turn = done.catch(() => {});
    return done;
  }

  #report(error: unknown): void {
    const [subscription] = this.#subscriptions;
    const [listListener] = this.#listListeners;
    (listListener ?? subscription?.context)?.report(error);
  }
}
