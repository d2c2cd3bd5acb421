import { stringify } from '@mcp-resources/protocol/wire';
import { uriKey } from '@mcp-resources/uri-template/spelling';
import type { LRUCache } from 'lru-cache';
import { LONGEST_TIMEOUT_MS } from '../base/alarm.ts';
import type { Auth } from '../base/auth.ts';
import { type Awaitable, andThen } from '../base/awaitable.ts';
import { sizeOfContents } from '../base/content.ts';
import { mask } from '../base/errors.ts';
import { copyOf } from '../base/json.ts';
import { type McpRequest, throwIfAborted } from '../dispatch/request.ts';
import { Groups } from '../features/catalog/groups.ts';
import type { ResourceEntry, Values } from '../features/resources/entry.ts';
import type { Keeper, Loaded } from '../features/resources/read.ts';
import type { RegistryFollower, Route } from '../features/resources/registry.ts';
import { callerKey } from './caller-key.ts';
import { SharedRead } from './shared-read.ts';
import type { LiveServices, Topic } from './topics.ts';

/** What an entry costs beside its text: its key, its topic and its watch. */
const OVERHEAD = 2048;

const OPAQUE_CALLER =
  'memo keeps nothing for a caller whose auth is not plain data, since it cannot compare a function, a symbol or an instance of a class';

/** A result that is being read, or is kept. It holds its topic, and so its URI's watch. */
class Kept {
  readonly key: string;
  readonly topic: Topic;
  run: SharedRead | undefined;
  loaded: Loaded | undefined;
  size = 0;
  /** Whether the handler has been called. Until then no change can outdate it. */
  hasBegun = false;

  constructor(key: string, hold: (kept: Kept) => Topic) {
    this.key = key;
    this.topic = hold(this);
  }
}

type Load = (request: McpRequest) => Awaitable<Loaded>;

/** Keeps the results of reads until their time is up, or their URI changes. */
export class Memo implements Keeper, RegistryFollower {
  readonly #services: LiveServices;
  readonly #running = new Map<string, Kept>();
  /** All that is running or kept, by its URI without the query. */
  readonly #byPath = new Groups<Kept>();
  #cache: LRUCache<string, Kept> | undefined;
  #hasReportedCaller = false;
  #isUsed = false;

  constructor(services: LiveServices) {
    this.#services = services;
    services.registry.follow(this);
    services.feed.outdateWith((change) => {
      if (!this.#isUsed) return false;
      const topics = services.topics.affectedBy(change);
      // Another query of the same path shows the same data, such as its first five rows.
      const variants =
        change.type === 'uri'
          ? this.#byPath.get(pathOf(services.registry.spelling(change.uri)))
          : [];
      for (const kept of [...keptIn(topics), ...variants]) if (kept.hasBegun) this.#drop(kept);
      return services.backplane.isUp !== false && topics.some(({ route }) => route.entry.memo);
    });
  }

  read(route: Route, values: Values, request: McpRequest, load: Load): Awaitable<Loaded> {
    const sharer = this.#sharerOf(route, request.auth);
    // While the other replicas are out of reach, their changes go unheard.
    if (sharer === undefined || this.#services.backplane.isUp === false) return load(request);
    const key = `${route.uri.length}:${route.uri}${sharer}`;
    return this.#find(key, route, request, load) ?? this.#lead(key, route, values, request, load);
  }

  /**
   * A URI that gets another owner takes its notifications along. And a new rule may bear on what a
   * source showed while there was none to ask.
   */
  willAdd(entry: ResourceEntry): void {
    if (entry.memo) this.#isUsed = true;
    if (!this.#cache?.size && this.#running.size === 0) return;
    if (entry.visibleTo || entry.isTemplate || entry.isPrefix) this.clear();
    else this.#dropAll(this.#services.topics.at(entry.key));
  }

  removed(entry: ResourceEntry): void {
    this.#dropAll(this.#services.topics.of(entry));
  }

  clear(): void {
    for (const kept of this.#running.values()) this.#drop(kept);
    this.#cache?.clear();
  }

  #sharerOf({ entry }: Route, auth: Auth | undefined): string | undefined {
    if (entry.memo?.per === 'everyone') return '';
    if (entry.memo?.per === 'tenant') return this.#services.tenantOf(auth);
    const key = callerKey(auth);
    if (key === undefined && !this.#hasReportedCaller) {
      this.#hasReportedCaller = true;
      this.#services.report(new TypeError(OPAQUE_CALLER));
    }
    return key;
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
  ): Awaitable<Loaded> {
    const { topics, registry } = this.#services;
    throwIfAborted(request);
    // The resource may have lost the URI while its rules were being asked.
    if (registry.route(route.uri)?.entry !== route.entry) return load(request);
    const former = this.#running.get(key);
    const kept = new Kept(key, (holder) => topics.hold(route, values, holder));
    const run = new SharedRead(request);
    if (former) this.#drop(former);
    kept.run = run;
    this.#running.set(key, kept);
    this.#byPath.add(pathOf(kept.topic.route.uri), kept);
    run.signal.addEventListener('abort', () => kept.loaded || this.#drop(kept));

    const loading = run.lead(async () => {
      try {
        const cache = this.#cache ?? (await this.#open());
        if (this.#running.get(key) === kept) await this.#awaitWatch(kept);
        kept.hasBegun = true;
        const loaded = await load(run);
        if (!run.isPersonal) this.#keep(kept, loaded, cache);
        return loaded;
      } finally {
        kept.run = undefined;
        if (this.#cache?.peek(key) !== kept) this.#drop(kept);
      }
    });
    return loading.then((loaded) => copyOf(loaded));
  }

  /** Without a watch that started before the read, nothing would say when its result goes stale. */
  async #awaitWatch(kept: Kept): Promise<void> {
    const { watch } = kept.topic;
    await watch?.start()?.catch((error) => mask(error, this.#services.report));
    if (watch && !watch.isRunning) this.#drop(kept);
  }

  #keep(kept: Kept, loaded: Loaded, cache: LRUCache<string, Kept>): void {
    if (this.#running.get(kept.key) !== kept) return;
    this.#running.delete(kept.key);
    kept.loaded = loaded;
    kept.size = sizeOfContents(loaded.contents);
    // Text takes up to two bytes a character, and a URI is kept in several forms.
    const metaSize = stringify(loaded.contents.map(({ _meta }) => _meta)).length;
    const size = OVERHEAD + 2 * (kept.size + metaSize) + 8 * kept.key.length;
    cache.set(kept.key, kept, {
      size,
      ttl: Math.min(kept.topic.route.entry.memo?.ttlMs ?? 1, LONGEST_TIMEOUT_MS - 1),
    });
  }

  /** The library loads with the first miss, so that a server without `memo` never pays for it. */
  async #open(): Promise<LRUCache<string, Kept>> {
    const { LRUCache } = await import('lru-cache');
    this.#cache ??= new LRUCache<string, Kept>({
      maxSize: this.#services.limits.memoBytes,
      ttl: 1,
      ttlAutopurge: true,
      // Otherwise its clock runs on a timer, which on workerd may never fire.
      ttlResolution: 0,
      disposeAfter: (kept) => this.#release(kept),
    });
    return this.#cache;
  }

  #dropAll(topics: readonly Topic[]): void {
    for (const kept of keptIn(topics)) this.#drop(kept);
  }

  #drop(kept: Kept): void {
    if (this.#running.get(kept.key) === kept) this.#running.delete(kept.key);
    if (this.#cache?.peek(kept.key, { allowStale: true }) === kept) this.#cache.delete(kept.key);
    this.#release(kept);
  }

  #release(kept: Kept): void {
    this.#byPath.delete(pathOf(kept.topic.route.uri), kept);
    this.#services.topics.release(kept.topic, kept);
  }
}

function pathOf(uri: string): string {
  return uriKey(uri.replace(/[?#].*/s, ''));
}

function* keptIn(topics: readonly Topic[]): Generator<Kept> {
  for (const { holders } of topics) {
    for (const holder of holders) if (holder instanceof Kept) yield holder;
  }
}

/** A copy, since a handler may change what it has embedded. */
function hand(loaded: Loaded, size: number, request: McpRequest): Awaitable<Loaded> {
  return andThen(request.reserve(size), () => copyOf(loaded));
}
