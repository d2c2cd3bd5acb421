import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, isAbsent, isDenied } from './faults.ts';
import { type Changes, FolderIndex } from './folder-index.ts';
import { FolderWatches } from './folder-watches.ts';
import { POLL_MS, type Settings } from './options.ts';
import { parentOf } from './paths.ts';
import { Burst, sweep, Turns } from './scheduling.ts';

const FIRST_FOLDERS = 10;

/** What a `DiskWatcher` tells of. */
export interface DiskEvents extends Changes {
  failed(error: unknown): void;
}

/**
 * Watches all that is visible under the root, and follows no link. An event only says where to
 * look, and the disk says what happened. The work goes a folder at a time, so nothing waits long.
 */
export class DiskWatcher {
  /**
   * Settles once the first few folders are watched, since a legacy client's `initialize` waits for
   * it. If a later folder changes before its scan, the scan tells of that.
   */
  readonly ready: Promise<void>;
  readonly #events: DiskEvents;
  readonly #watches: FolderWatches;
  readonly #index: FolderIndex;
  readonly #turns = new Turns();
  readonly #closing = new AbortController();
  readonly #burst = new Burst(() => this.#checkStirred(), { pauseMs: 20, longestMs: 100 });
  /** The paths that events have named. */
  readonly #stirred = new Set<string>();
  /** The folders in which a look failed, to be scanned again. */
  readonly #unsure = new Set<string>();
  readonly #failures = new Set<string>();
  #isScanning = false;

  constructor(settings: Settings, events: DiskEvents) {
    this.#events = events;
    this.#watches = new FolderWatches(settings, {
      stirred: (path, type) => {
        // Windows says that a folder changed whenever one of its entries does.
        if (type === 'rename' || !this.#index.has(path)) this.#stir(path);
      },
      failed: (error) => this.#failOnce(error),
    });
    this.#index = new FolderIndex(settings, this.#watches, events);
    this.ready = this.#scanDue(FIRST_FOLDERS);
    this.ready.then(() => this.#scanDue());
    this.#keepPolling(settings.pollMs ?? POLL_MS);
    if (settings.pollMs === undefined) this.#keepSweeping();
  }

  /** Settles once a folder is watched, ahead of the scan if need be. Reach its parent first. */
  async reach(folder: string): Promise<void> {
    const { due } = this.#index;
    if (!due.has(folder)) return;
    await this.#inTurn(folder, async () => {
      if (due.has(folder)) await this.#index.scan(folder).finally(() => due.delete(folder));
    });
  }

  /** Settles once every folder is watched. */
  async reachAll(): Promise<void> {
    for (const folder of this.#index.due) await this.reach(folder);
  }

  close(): void {
    this.#closing.abort();
    this.#burst.cancel();
    this.#watches.closeAll();
  }

  async #scanDue(most = Number.POSITIVE_INFINITY): Promise<void> {
    if (this.#isScanning) return;
    this.#isScanning = true;
    let count = 0;
    for (const folder of this.#index.due) {
      if (count++ === most) break;
      await this.reach(folder);
    }
    this.#isScanning = false;
  }

  #stir(path: string): void {
    // A recursive watch also hears of what happens in hidden folders.
    if (!this.#index.has(parentOf(path))) return;
    this.#stirred.add(path);
    this.#burst.trigger();
  }

  async #checkStirred(): Promise<void> {
    const paths = [...this.#stirred];
    this.#stirred.clear();
    for (const path of paths) await this.#inTurn(parentOf(path), () => this.#index.check(path));
    await this.#scanDue();
  }

  /** Looks where no event would point: around the root, and in the folders without a watch. */
  async #keepPolling(intervalMs: number): Promise<void> {
    const { signal } = this.#closing;
    while (!signal.aborted) {
      const start = performance.now();
      await this.#inTurn('', () => this.#index.checkSurroundings());
      for (const folder of this.#index.unwatchedFolders()) {
        await this.#inTurn(folder, async () => {
          if (this.#index.has(folder)) await this.#index.compare(folder);
        });
      }
      for (const folder of this.#unsure) this.#stir(folder);
      this.#unsure.clear();
      this.#scanDue();
      // However large the tree, polling takes at most half of the time.
      await sleep(Math.max(intervalMs, performance.now() - start), 0, { signal }).catch(() => {});
    }
  }

  /** A network share takes a watch and then sends nothing, so the watched folders get a slow look too. */
  #keepSweeping(): Promise<void> {
    const look = async (folder: string) => {
      await this.#inTurn(folder, () => this.#index.compareIfChanged(folder));
      return 1;
    };
    return sweep(() => this.#index.folders(), look, this.#closing.signal);
  }

  async #inTurn(folder: string, look: () => unknown): Promise<void> {
    try {
      await this.#turns.take(async () => this.#closing.signal.aborted || look());
    } catch (error) {
      this.#unsure.add(folder);
      this.#failOnce(error);
    }
  }

  /** Past the system's limit on watches, every further folder fails in the same way. */
  #failOnce(error: unknown): void {
    if (isAbsent(error) || isDenied(error)) return;
    const kind = codeOf(error) || String(error);
    if (!this.#failures.has(kind)) this.#events.failed(error);
    this.#failures.add(kind);
  }
}
