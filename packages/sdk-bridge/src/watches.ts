import { MODERN_REVISION } from '@mcp-resources/protocol/constants';
import type { DelegateCaller } from '@mcp-resources/server';
import type { AuthInfo } from './auth-info.ts';
import type { Instance } from './instance.ts';
import { keyOf } from './key.ts';
import type { Pool } from './pool.ts';

const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 60_000;

interface Watch {
  /** Without one, it follows the lists. */
  readonly uri: string | undefined;
  /** Ends its tie to one instance. */
  tie?: AbortController;
}

interface Watcher {
  readonly watches: Set<Watch>;
  /** As it last called, and so with its latest token. */
  caller: DelegateCaller;
  instance?: Instance | undefined;
  moved?: Promise<void>;
  /** Whether it has been without an instance, and so may have missed a change. */
  isBehind?: boolean;
  retry?: NodeJS.Timeout;
  retryMs: number;
}

interface Parts {
  readonly pool: Pool;
  authInfoOf(caller: DelegateCaller): AuthInfo | undefined;
  report(error: unknown): void;
}

/** What each caller follows. It outlasts an instance, and passes to the one that the caller used last. */
export class Watches {
  readonly #parts: Parts;
  readonly #watchers = new Map<string, Watcher>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Follows a URI, or the lists, until `signal` aborts. */
  async add(uri: string | undefined, caller: DelegateCaller, signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    const key = keyOf(caller);
    const watcher: Watcher = this.#watchers.get(key) ?? {
      watches: new Set(),
      caller,
      retryMs: FIRST_RETRY_MS,
    };
    const watch: Watch = { uri };
    this.#watchers.set(key, watcher);
    watcher.watches.add(watch);
    signal.addEventListener('abort', () => {
      watch.tie?.abort();
      watcher.watches.delete(watch);
      if (watcher.watches.size > 0) return;
      clearTimeout(watcher.retry);
      this.#watchers.delete(key);
    });
    const instance = await this.#tie(watch, watcher.caller);
    if (!watcher.isBehind) watcher.instance ??= instance;
  }

  /** Whether a caller follows anything in this process. */
  has(caller: DelegateCaller): boolean {
    return this.#watchers.has(keyOf(caller));
  }

  /** Has the instance that is about to serve a caller know what that caller follows. */
  async moveTo(instance: Instance, caller: DelegateCaller): Promise<void> {
    const watcher = this.#watchers.get(keyOf(caller));
    if (!watcher) return;
    watcher.caller = caller;
    if (watcher.instance !== instance) watcher.moved = this.#move(watcher, instance);
    await watcher.moved;
  }

  /** Hears that one of a caller's instances has closed. */
  closed(caller: DelegateCaller): void {
    const watcher = this.#watchers.get(keyOf(caller));
    if (!watcher?.instance?.isClosed) return;
    watcher.instance = undefined;
    watcher.isBehind = true;
    if ([...watcher.watches].some(({ tie }) => tie)) this.retry(caller);
  }

  /** Tries for an instance until there is one, and then tells the caller to look again. */
  retry(caller: DelegateCaller): void {
    const watcher = this.#watchers.get(keyOf(caller));
    if (!watcher) return;
    const { pool, report } = this.#parts;
    const reopen = ({ caller }: Watcher) =>
      pool
        .use(caller, new AbortController().signal, (instance) => this.moveTo(instance, caller))
        .catch((error) => {
          report(error);
          this.retry(caller);
        });
    watcher.instance = undefined;
    watcher.isBehind = true;
    clearTimeout(watcher.retry);
    watcher.retry = setTimeout(reopen, watcher.retryMs, watcher).unref();
    watcher.retryMs = Math.min(watcher.retryMs * 2, LAST_RETRY_MS);
  }

  async #move(watcher: Watcher, instance: Instance): Promise<void> {
    const { caller, watches, isBehind } = watcher;
    watcher.instance = instance;
    watcher.isBehind = false;
    clearTimeout(watcher.retry);
    // All let go first, so that the two instances do not both count as watched.
    for (const { tie } of watches) tie?.abort();
    try {
      await Promise.all([...watches].map((watch) => this.#tie(watch, caller)));
    } catch (error) {
      this.#parts.report(error);
      return this.retry(caller);
    }
    watcher.retryMs = FIRST_RETRY_MS;
    if (!isBehind) return;
    for (const kind of ['tools', 'prompts', 'resources'])
      caller.notify(`notifications/${kind}/list_changed`);
    for (const { uri } of watches)
      if (uri !== undefined) caller.notify('notifications/resources/updated', { uri });
  }

  async #tie(watch: Watch, caller: DelegateCaller): Promise<Instance | undefined> {
    const { uri } = watch;
    // Every legacy client follows the lists for as long as it is connected, so none would be idle.
    if (uri === undefined && caller.revision !== MODERN_REVISION) return undefined;
    watch.tie = new AbortController();
    const { signal } = watch.tie;
    const instance = await this.#parts.pool.hold(caller, signal);
    if (signal.aborted) return undefined;
    if (uri !== undefined) await instance.subscribe(uri, this.#parts.authInfoOf(caller), signal);
    return instance;
  }
}
