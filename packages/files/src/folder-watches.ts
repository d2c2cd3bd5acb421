import { type FSWatcher, type WatchEventType, watch } from 'node:fs';
import { basename, join, sep } from 'node:path';
import type { Settings } from './options.ts';
import { childOf, parentOf } from './paths.ts';

/** What `FolderWatches` tells of. It only says where to look. */
export interface WatchEvents {
  /** Something happened at a path. For the root, it may have been anything, anywhere. */
  stirred(path: string, type: WatchEventType): void;
  failed(error: unknown): void;
}

// Linux queues 16,384 events for all the watches of a thread, and Node does not say when it drops
// more. But it empties the queue in one go, so a flood of events gives a full queue away.
const FLOOD = 4000;
const inUse = new Set<WatchEvents>();
let eventsThisTurn = 0;

function countEvent(): void {
  if (eventsThisTurn++ > 0) return;
  setImmediate(() => {
    if (eventsThisTurn >= FLOOD) for (const events of inUse) events.stirred('', 'rename');
    eventsThisTurn = 0;
  });
}

/** The platform's own watches: one on the root on macOS and Windows, and elsewhere one a folder. */
export class FolderWatches {
  readonly #root: string;
  readonly #events: WatchEvents;
  readonly #isRecursive = process.platform === 'darwin' || process.platform === 'win32';
  readonly #watchers = new Map<string, FSWatcher>();
  #isOff: boolean;

  constructor({ root, pollMs }: Settings, events: WatchEvents) {
    this.#isOff = pollMs !== undefined;
    this.#root = root;
    this.#events = events;
    if (!this.#isOff) inUse.add(events);
  }

  /** Whether events will come for the entries of a folder. */
  covers(folder: string): boolean {
    return this.#watchers.has(this.#isRecursive ? '' : folder);
  }

  /** A watch stays with the folder that it began on, so this replaces any that the path has. */
  open(folder: string): void {
    // Under a folder that is polled, no event would say that this one was replaced.
    const isPossible = folder === '' || (!this.#isRecursive && this.covers(parentOf(folder)));
    if (this.#isOff || !isPossible) {
      this.close(folder);
      return;
    }
    try {
      const watcher = watch(join(this.#root, folder), { recursive: this.#isRecursive });
      watcher.on('change', (type, name) => this.#hear(folder, type as WatchEventType, name));
      watcher.on('error', (error) => {
        this.#events.failed(error);
        this.#events.stirred(folder, 'rename');
      });
      this.#watchers.get(folder)?.close();
      this.#watchers.set(folder, watcher);
    } catch (error) {
      this.close(folder);
      this.#events.failed(error);
    }
  }

  close(folder: string): void {
    this.#watchers.get(folder)?.close();
    // The end of a watch takes a place in the queue too.
    if (this.#watchers.delete(folder)) countEvent();
  }

  closeAll(): void {
    this.#isOff = true;
    inUse.delete(this.#events);
    for (const folder of this.#watchers.keys()) this.close(folder);
  }

  #hear(folder: string, type: WatchEventType, name: string | Buffer | null): void {
    countEvent();
    // Windows gives no name when it has lost events.
    if (!name) {
      this.#events.stirred(folder, 'rename');
      return;
    }
    // What happens to a watched folder itself comes under its own name. Only the root has no parent to tell.
    if (folder === '' && type === 'rename' && name === basename(this.#root)) {
      this.#events.stirred('', type);
    }
    this.#events.stirred(childOf(folder, String(name).replaceAll(sep, '/')), type);
  }
}
