import type { Stats } from 'node:fs';
import { type FSWatcher, watch } from 'chokidar';
import { Burst } from './burst.ts';
import { GITIGNORE } from './gitignore.ts';
import type { Settings } from './options.ts';
import { nameOf, parentOf, pathWithin } from './paths.ts';
import { Visibility } from './visibility.ts';

/** What a `DiskWatcher` tells of. */
export interface DiskEvents {
  /** A file's content changed. */
  edited(path: string): void;
  /** A file, folder or link came or went, or a link points elsewhere. */
  moved(path: string): void;
  /** A `.gitignore` changed, so anything may have come or gone. */
  refiltered(): void;
  failed(error: unknown): void;
}

/** Watches all that is visible under the root, and follows no link. */
export class DiskWatcher {
  /** Settles once changes are being seen, or the watcher is closed. */
  readonly ready: Promise<void>;
  readonly #settings: Settings;
  readonly #events: DiskEvents;
  readonly #open = new Map<FSWatcher, () => void>();
  readonly #rulesChanged = new Burst(() => this.#restart(), { pauseMs: 50, longestMs: 1000 });
  #lastStart: Promise<void>;
  #isRestartQueued = false;
  #isClosed = false;

  constructor(settings: Settings, events: DiskEvents) {
    this.#settings = settings;
    this.#events = events;
    this.ready = this.#start();
    this.#lastStart = this.ready;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#rulesChanged.cancel();
    await this.#stop([...this.#open.keys()]);
  }

  #start(): Promise<void> {
    const { root } = this.#settings;
    const visibility = new Visibility(this.#settings);
    const startedAt = Date.now();
    let isScanning = true;
    const watcher = watch(root, {
      followSymlinks: false,
      ignorePermissionErrors: true,
      // Otherwise files such as `notes~` are never reported. Bursts are merged further on.
      atomic: false,
      // Chokidar asks again with the stats before it watches or reports anything.
      ignored: (hostPath, stats) => !!stats && !this.#isWatched(visibility, hostPath, stats),
    });
    watcher.on('error', (error) => this.#events.failed(error));
    watcher.on('all', (event, hostPath, stats) => {
      // Scanning a large tree takes a while, and what changes meanwhile looks like a first find.
      if (isScanning && stats && !hasChangedSince(startedAt, stats)) return;
      const path = pathWithin(root, hostPath);
      if (path === undefined) return;
      if (event === 'unlinkDir') visibility.forget(path);
      if (this.#holdsRules(path)) this.#rulesChanged.trigger();
      if (event === 'change' && stats?.isFile()) this.#events.edited(path);
      else this.#events.moved(path);
    });
    return new Promise((resolve) => {
      this.#open.set(watcher, resolve);
      watcher.once('ready', () => {
        isScanning = false;
        resolve();
      });
    });
  }

  /** New rules need a new scan. The old watcher goes on until then, so that nothing is missed. */
  #restart(): void {
    if (this.#isRestartQueued) return;
    this.#isRestartQueued = true;
    this.#lastStart = this.#lastStart
      .then(async () => {
        this.#isRestartQueued = false;
        if (this.#isClosed) return;
        const outdated = [...this.#open.keys()];
        await this.#start();
        await this.#stop(outdated);
        if (!this.#isClosed) this.#events.refiltered();
      })
      .catch((error) => this.#events.failed(error));
  }

  async #stop(watchers: readonly FSWatcher[]): Promise<void> {
    const closing = watchers.map((watcher) => {
      this.#open.get(watcher)?.();
      this.#open.delete(watcher);
      return watcher.close();
    });
    await Promise.all(closing);
  }

  #isWatched(visibility: Visibility, hostPath: string, stats: Stats): boolean {
    const path = pathWithin(this.#settings.root, hostPath);
    if (path === undefined) return false;
    try {
      if (stats.isDirectory()) return visibility.shows(path, true);
      if (this.#holdsRules(path)) return visibility.shows(parentOf(path), true);
      if (stats.isSymbolicLink() && visibility.shows(path, true)) return true;
      return (stats.isFile() || stats.isSymbolicLink()) && visibility.shows(path, false);
    } catch (error) {
      this.#events.failed(error);
      return false;
    }
  }

  #holdsRules(path: string): boolean {
    return this.#settings.gitignore && nameOf(path) === GITIGNORE;
  }
}

/** A stamp in the future comes from another machine's clock, and says nothing. */
function hasChangedSince(time: number, { ctimeMs }: Stats): boolean {
  const changedAt = Math.floor(ctimeMs);
  return changedAt > time && changedAt <= Date.now();
}
