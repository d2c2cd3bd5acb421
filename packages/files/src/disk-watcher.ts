import { existsSync, type Stats } from 'node:fs';
import { basename, join } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import { Burst } from './burst.ts';
import { codeOf } from './faults.ts';
import type { Settings } from './options.ts';
import { nameOf, parentOf, pathWithin } from './paths.ts';
import { GITIGNORE } from './rule-files.ts';
import { Visibility } from './visibility.ts';

/** What a `DiskWatcher` tells of. */
export interface DiskEvents {
  /** A file's content changed. */
  edited(path: string): void;
  /** A file, folder or link came or went, or a link points elsewhere. */
  moved(path: string): void;
  /** Watching had to start again, so anything may have changed. */
  rescanned(): void;
  failed(error: unknown): void;
}

/** Watches all that is visible under the root, and follows no link. */
export class DiskWatcher {
  /** Settles once changes are being seen, or the watcher is closed. */
  readonly ready: Promise<void>;
  readonly #settings: Settings;
  readonly #events: DiskEvents;
  readonly #rescans = new Burst(() => this.#queueRescan(), { pauseMs: 50, longestMs: 1000 });
  readonly #failures = new Set<string>();
  #current: { watcher: FSWatcher; stopWaiting: () => void } | undefined;
  #lastScan: Promise<void>;
  #isRescanQueued = false;
  #isClosed = false;

  constructor(settings: Settings, events: DiskEvents) {
    this.#settings = settings;
    this.#events = events;
    this.ready = this.#scan().catch((error) => events.failed(error));
    this.#lastScan = this.ready;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#rescans.cancel();
    await this.#stop();
  }

  async #scan(): Promise<void> {
    const { root } = this.#settings;
    const visibility = new Visibility(this.#settings);
    const identities = new Map<string, Identity>();
    let rootInode: number | undefined;

    const admits = (hostPath: string, stats: Stats) => {
      const path = pathWithin(root, hostPath);
      if (path === undefined) return false;
      if (path === '') rootInode ??= stats.ino;
      // Chokidar would stay with the old root, wherever that was moved to.
      const isNewRoot = path === '' && stats.ino !== rootInode;
      if (isNewRoot || isReplacedUnnoticed(hostPath, stats, identities.get(path))) {
        this.#rescans.trigger();
      }
      const isWatched = this.#isWatched(visibility, path, stats);
      if (isWatched) identities.set(path, identityOf(stats));
      else identities.delete(path);
      return isWatched;
    };

    const watcher = watch(root, {
      ignoreInitial: true,
      followSymlinks: false,
      ignorePermissionErrors: true,
      // Otherwise files such as `notes~` are never reported. Bursts are merged further on.
      atomic: false,
      // Chokidar asks again with the stats before it watches or reports anything.
      ignored: (hostPath, stats) => !!stats && !admits(hostPath, stats),
    });
    watcher.on('error', (error) => this.#failOnce(error));
    watcher.on('all', (event, hostPath, stats) => {
      const path = pathWithin(root, hostPath);
      if (path === undefined) return;
      if (event === 'unlinkDir') visibility.forget(path);
      if (event === 'unlinkDir' || event === 'unlink') identities.delete(path);
      if (this.#holdsRules(path)) this.#rescans.trigger();
      if (event === 'change' && stats?.isFile()) this.#events.edited(path);
      else this.#events.moved(path);
    });
    await new Promise<void>((resolve) => {
      this.#current = { watcher, stopWaiting: resolve };
      watcher.once('ready', resolve);
    });
    // A change during the scan is not reported, and one to the rules would go unheeded for good.
    if (!this.#isClosed && visibility.outdatedFolders().length > 0) this.#rescans.trigger();
  }

  /** Past the system's limit on watches, every further folder fails in the same way. */
  #failOnce(error: unknown): void {
    const code = codeOf(error);
    if (!this.#failures.has(code)) this.#events.failed(error);
    if (code) this.#failures.add(code);
  }

  #queueRescan(): void {
    if (this.#isRescanQueued) return;
    this.#isRescanQueued = true;
    this.#lastScan = this.#lastScan
      .then(() => this.#rescan())
      .catch((error) => this.#events.failed(error));
  }

  async #rescan(): Promise<void> {
    this.#isRescanQueued = false;
    await this.#stop();
    if (!this.#isClosed) await this.#scan();
    if (!this.#isClosed) this.#events.rescanned();
  }

  async #stop(): Promise<void> {
    this.#current?.stopWaiting();
    await this.#current?.watcher.close();
  }

  #isWatched(visibility: Visibility, path: string, stats: Stats): boolean {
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
    return !!this.#settings.gitignore && nameOf(path) === GITIGNORE;
  }
}

/** A folder is known by its time of creation. */
type Identity = number | 'file' | 'link';

function identityOf(stats: Stats): Identity {
  if (stats.isDirectory()) return stats.birthtimeMs;
  return stats.isFile() ? 'file' : 'link';
}

/**
 * Chokidar loses track when, before it can look, a file, link or folder takes the place of one of
 * the others, or a folder is made anew with an entry of its own name, like `app/app`.
 */
function isReplacedUnnoticed(hostPath: string, stats: Stats, before?: Identity): boolean {
  const now = identityOf(stats);
  if (before === undefined || before === now) return false;
  const areFolders = typeof before === 'number' && typeof now === 'number';
  return !areFolders || existsSync(join(hostPath, basename(hostPath)));
}
