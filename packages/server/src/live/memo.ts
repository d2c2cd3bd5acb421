import type { LRUCache } from 'lru-cache';
import { LONGEST_TIMEOUT_MS } from '../base/alarm.ts';
import type { Auth, TenantOf } from '../base/auth.ts';
import { type Awaitable, andThen } from '../base/awaitable.ts';
import { type Contents, sizeOfContents } from '../base/content.ts';
import { mask, type Report } from '../base/errors.ts';
import { stringify } from '../base/json.ts';
import type { AllLimits } from '../base/options.ts';
import type { ChangeFeed } from '../dispatch/change-feed.ts';
import { type McpRequest, throwIfAborted } from '../dispatch/request.ts';
import type { ResourceEntry, Values } from '../features/resources/entry.ts';
import type { Keeper, Loaded } from '../features/resources/read.ts';
import type { RegistryFollower, ResourceRegistry, Route } from '../features/resources/registry.ts';
import { callerKey } from './caller-key.ts';
import { SharedRead } from './shared-read.ts';
import type { Topic } from './topic-index.ts';
import type { Topics } from './topics.ts';

/** What an entry costs beside its text: its key, its topic and its watch. */
const OVERHEAD = 2048;

interface MemoParts {
  readonly registry: ResourceRegistry;
  readonly topics: Topics;
  readonly feed: ChangeFeed;
  readonly tenantOf: TenantOf;
  readonly limits: AllLimits;
  readonly report: Report;
}

/** A result that is being read, or is kept. It holds its topic, and so its URI's watch. */
class Kept {
  readonly key: string;
  readonly topic: Topic;
  run: SharedRead | undefined;
  loaded: Loaded | undefined;
  size = 0;

  constructor(key: string, hold: (kept: Kept) => Topic) {
    this.key = key;
    this.topic = hold(this);
  }
}

type Load = (request: McpRequest) => Awaitable<Loaded>;

/** Keeps the results of reads until their time is up, or their URI changes. */
export class Memo implements Keeper, RegistryFollower {
  readonly #parts: MemoParts;
  readonly #running = new Map<string, Kept>();
  #cache: LRUCache<string, Kept> | undefined;

  /** Make it before the subscriptions, so that a result is dropped before anyone is told to read again. */
  constructor(parts: MemoParts) {
    this.#parts = parts;
    parts.registry.follow(this);
    parts.feed.read((change) => {
      if (this.#cache?.size || this.#running.size > 0)
        this.#dropAll(parts.topics.affectedBy(change));
    });
  }

  read(route: Route, values: Values, request: McpRequest, load: Load): Awaitable<Loaded> {
    const sharer = this.#sharerOf(route, request.auth);
    if (sharer === undefined) return load(request);
    const key = `${route.uri.length}:${route.uri}${sharer}`;
    return (
      this.#find(key, route, request, load) ??
      andThen(
        request.awaitTurn(route.entry.gauge, route.uri),
        () =>
          this.#find(key, route, request, load) ?? this.#lead(key, route, values, request, load),
      )
    );
  }

  /** A new rule may bear on what a source showed while there was none to ask. */
  added(entry: ResourceEntry): void {
    if (entry.visibleTo) this.clear();
  }

  removed(entry: ResourceEntry): void {
    this.#dropAll(this.#parts.topics.index.matching(entry));
  }

  clear(): void {
    for (const kept of this.#running.values()) this.#drop(kept);
    this.#cache?.clear();
  }

  #sharerOf({ entry }: Route, auth: Auth | undefined): string | undefined {
    if (entry.memo?.per === 'everyone') return '';
    return entry.memo?.per === 'tenant' ? this.#parts.tenantOf(auth) : callerKey(auth);
  }

  /** The result that is kept, or that another request is reading. */
  #find(
    key: string,
    { entry }: Route,
    request: McpRequest,
    load: Load,
  ): Awaitable<Loaded> | undefined {
    const kept = this.#cache?.get(key) ?? this.#running.get(key);
    if (kept?.topic.route.entry !== entry) return undefined;
    if (kept.loaded) return hand(kept.loaded, kept.size, request);
    if (!kept.run?.isOpen) return undefined;
    // The first caller may be waiting for the very room that this one has.
    request.reserve(0);
    return kept.run
      .join(request)
      .then((loaded) =>
        loaded ? hand(loaded, sizeOfContents(loaded.contents), request) : load(request),
      );
  }

  #lead(
    key: string,
    route: Route,
    values: Values,
    request: McpRequest,
    load: Load,
  ): Promise<Loaded> {
    const { topics, report } = this.#parts;
    throwIfAborted(request);
    const former = this.#running.get(key);
    const kept = new Kept(key, (holder) => topics.hold(route, values, holder));
    const run = new SharedRead(request);
    if (former) this.#drop(former);
    kept.run = run;
    this.#running.set(key, kept);
    run.signal.addEventListener('abort', () => kept.loaded || this.#drop(kept));

    const loading = run.lead(async () => {
      try {
        const cache = this.#cache ?? (await this.#open());
        // Without its watch, nothing would say when the result goes stale.
        await (this.#running.get(key) === kept ? topics.watch(kept.topic) : undefined)?.catch(
          (error) => {
            mask(error, report);
            this.#drop(kept);
          },
        );
        const loaded = await load(run);
        if (!loaded.isPersonal && !run.hasAsked) this.#keep(kept, loaded, cache);
        return loaded;
      } finally {
        kept.run = undefined;
        if (this.#cache?.peek(key) !== kept) this.#drop(kept);
      }
    });
    return loading.then(copyOf);
  }

  #keep(kept: Kept, loaded: Loaded, cache: LRUCache<string, Kept>): void {
    if (this.#running.get(kept.key) !== kept) return;
    this.#running.delete(kept.key);
    kept.loaded = loaded;
    kept.size = sizeOfContents(loaded.contents);
    // Text takes up to two bytes a character, and a URI is kept in several forms.
    const size = OVERHEAD + 2 * kept.size + 8 * kept.key.length;
    cache.set(kept.key, kept, {
      size,
      ttl: Math.min(kept.topic.route.entry.memo?.ttlMs ?? 1, LONGEST_TIMEOUT_MS - 1),
    });
  }

  /** The library loads with the first miss, so that a server without `memo` never pays for it. */
  async #open(): Promise<LRUCache<string, Kept>> {
    const { LRUCache } = await import('lru-cache');
    this.#cache ??= new LRUCache<string, Kept>({
      maxSize: this.#parts.limits.memoBytes,
      ttl: 1,
      ttlAutopurge: true,
      // Otherwise its clock runs on a timer, which on workerd may never fire.
      ttlResolution: 0,
      disposeAfter: (kept) => this.#parts.topics.release(kept.topic, kept),
    });
    return this.#cache;
  }

  #dropAll(topics: readonly Topic[]): void {
    for (const topic of topics) {
      for (const holder of topic.holders) if (holder instanceof Kept) this.#drop(holder);
    }
  }

  #drop(kept: Kept): void {
    if (this.#running.get(kept.key) === kept) this.#running.delete(kept.key);
    if (this.#cache?.peek(kept.key, { allowStale: true }) === kept) this.#cache.delete(kept.key);
    this.#parts.topics.release(kept.topic, kept);
  }
}

function hand(loaded: Loaded, size: number, request: McpRequest): Awaitable<Loaded> {
  return andThen(request.reserve(size), () => copyOf(loaded));
}

/** Middleware may change the result that it is given. */
function copyOf({ contents, isPersonal }: Loaded): Loaded {
  const copy = (part: Contents) =>
    part._meta ? { ...part, _meta: JSON.parse(stringify(part._meta)) } : { ...part };
  return { contents: contents.map(copy), isPersonal };
}
