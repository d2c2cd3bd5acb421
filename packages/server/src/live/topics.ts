import { uriKey } from '@mcp-resources/uri-template/spelling';
import { canonicalJson, isObject } from '../base/json.ts';
import type { Audience, Change, ChangeFeed } from '../dispatch/change-feed.ts';
import { Groups } from '../features/catalog/groups.ts';
import type { DelegateServices } from '../features/delegation/delegates.ts';
import type { WatchContext, WatchResult } from '../features/resources/definition.ts';
import type { ResourceEntry, Values } from '../features/resources/entry.ts';
import { termsOf } from '../features/resources/notifier.ts';
import type { ResourceRegistry, Route } from '../features/resources/registry.ts';
import { own } from '../features/resources/validate.ts';
import { Watch, type Watched, type Watches } from './watch.ts';

/** One instance of a resource that somebody follows, under whatever spellings. */
export class Topic implements Watched {
  readonly key: string;
  /** The first holder's route, and its validated values. */
  readonly route: Route;
  readonly params: Values;
  /** What keeps it open: subscriptions, and results that `memo` keeps. */
  readonly holders = new Set<object>();
  /** Its holders start it, and it stops when the last has left. */
  readonly watch: Watch | undefined;
  /** What its template's `byTerm` has it under. */
  terms: readonly string[] | undefined;
  readonly #feed: ChangeFeed;

  constructor(key: string, route: Route, params: Values, feed: ChangeFeed, watches: Watches) {
    this.key = key;
    this.route = route;
    this.params = params;
    this.#feed = feed;
    this.watch = route.entry.definition.watch && new Watch(watches, this);
  }

  get source(): string {
    return this.route.entry.key;
  }

  get uri(): string {
    return this.route.uri;
  }

  begin(context: WatchContext): WatchResult {
    const { uri, entry } = this.route;
    return entry.definition.watch?.(this.params as never, Object.assign(context, { uri }));
  }

  notify(audience?: Audience): void {
    this.#feed.emit({ type: 'instance', template: this.source, key: this.key, ...audience });
  }
}

/** The services, with the topics and their watches. */
export interface LiveServices extends DelegateServices {
  readonly topics: Topics;
  readonly watches: Watches;
}

interface Index {
  readonly byKey: Map<string, Topic>;
  /** Made when the template is first notified by values. It would double what a topic costs. */
  byTerm?: Groups<Topic>;
}

/** The open topics, found by URI or by values without a scan. */
export class Topics {
  readonly #indexes = new Map<ResourceEntry, Index>();
  readonly #registry: ResourceRegistry;
  readonly #feed: ChangeFeed;
  readonly #watches: Watches;

  constructor(registry: ResourceRegistry, feed: ChangeFeed, watches: Watches) {
    this.#registry = registry;
    this.#feed = feed;
    this.#watches = watches;
  }

  get isEmpty(): boolean {
    return this.#indexes.size === 0;
  }

  all(): Topic[] {
    return [...this.#indexes.keys()].flatMap((entry) => this.of(entry));
  }

  of(entry: ResourceEntry): Topic[] {
    return [...(this.#indexes.get(entry)?.byKey.values() ?? [])];
  }

  /** The topic of the resource that serves a URI at present, if it is open. */
  at(uri: string): Topic[] {
    const route = this.#registry.route(uri);
    return route ? this.#keyed(route.entry, topicKey(route)) : [];
  }

  affectedBy(change: Change): Topic[] {
    if (this.isEmpty || change.type === 'list') return [];
    if (change.type === 'gap') return this.all();
    if (change.type === 'uri') return this.at(change.uri);
    const entry = this.#registry.get(change.template);
    if (!entry) return [];
    if (change.type === 'instance') return this.#keyed(entry, change.key);
    return this.#matching(entry, change.terms, change.orUnset);
  }

  hold(route: Route, params: Values, holder: object): Topic {
    const key = topicKey(route);
    const topic = this.#keyed(route.entry, key)[0] ?? this.#open(key, route, params);
    topic.holders.add(holder);
    return topic;
  }

  release(topic: Topic, holder: object): void {
    if (!topic.holders.delete(holder) || topic.holders.size > 0) return;
    const index = this.#indexes.get(topic.route.entry);
    index?.byKey.delete(topic.key);
    for (const term of topic.terms ?? []) index?.byTerm?.delete(term, topic);
    if (index?.byKey.size === 0) this.#indexes.delete(topic.route.entry);
    topic.watch?.stop();
  }

  #keyed(entry: ResourceEntry, key: string): Topic[] {
    const topic = this.#indexes.get(entry)?.byKey.get(key);
    return topic ? [topic] : [];
  }

  /** The topics of one resource that have all of these terms, or with `orUnset` no value for one. */
  #matching(entry: ResourceEntry, terms: readonly string[], orUnset: boolean): Topic[] {
    const index = this.#indexes.get(entry);
    if (!index || terms.length === 0) return this.of(entry);
    const byTerm = index.byTerm ?? new Groups<Topic>();
    if (!index.byTerm) for (const topic of index.byKey.values()) addTerms(topic, byTerm);
    index.byTerm = byTerm;
    const having = (term: string) =>
      orUnset
        ? new Set([...byTerm.get(term), ...byTerm.get(term.slice(0, term.indexOf('=')))])
        : byTerm.get(term);
    const [smallest = [], ...others] = terms.map(having).sort((a, b) => a.size - b.size);
    return [...smallest].filter((topic) => others.every((set) => set.has(topic)));
  }

  #open(key: string, route: Route, params: Values): Topic {
    const topic = new Topic(key, route, params, this.#feed, this.#watches);
    const index: Index = this.#indexes.get(route.entry) ?? { byKey: new Map() };
    this.#indexes.set(route.entry, index);
    index.byKey.set(key, topic);
    if (index.byTerm) addTerms(topic, index.byTerm);
    return topic;
  }
}

/** A topic's terms are its validated values, and the bare name of each variable that its URI leaves out. */
function addTerms(topic: Topic, byTerm: Groups<Topic>): void {
  const { entry, matched } = topic.route;
  const unset = entry.template.variables.filter(({ name }) => own(matched, name) === undefined);
  topic.terms = termsOf(topic.params).concat(unset.map(({ name }) => name));
  for (const term of topic.terms) byTerm.add(term, topic);
}

/** URIs that give a handler the same values are one instance, however they are encoded or ordered. */
function topicKey({ entry, uri, matched }: Route): string {
  if (entry.isOpaque) return uriKey(uri);
  const values = entry.template.variables.map(({ name }) => own(matched, name));
  return values.some(isObject) ? canonicalJson(values) : JSON.stringify(values);
}
