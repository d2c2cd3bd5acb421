import { canonicalJson, isObject } from '../base/json.ts';
import type { ResourceEntry, Values } from '../features/resources/entry.ts';
import type { Route } from '../features/resources/registry.ts';
import { termsOf } from '../features/resources/terms.ts';
import { uriKey } from '../features/resources/uri-key.ts';
import { own } from '../features/resources/validate.ts';
import type { Watch } from './watch.ts';

/** One instance of a resource that somebody follows, under whatever spellings. */
export interface Topic {
  readonly key: string;
  /** The first holder's route, and its validated values. */
  readonly route: Route;
  readonly params: Values;
  /** What keeps it open: subscriptions, and results that `memo` keeps. */
  readonly holders: Set<object>;
  watch: Watch | undefined;
  /** Settles when holders need not wait for the watch any longer. */
  ready: Promise<void> | undefined;
}

interface Index {
  readonly byKey: Map<string, Topic>;
  /** Made when the template is first notified by values. It would double what a topic costs. */
  byTerm?: TermIndex;
}

const NONE: ReadonlySet<Topic> = new Set();

/** Topics by their validated values, and by the bare name of each variable that their URI leaves out. */
class TermIndex {
  readonly #topics = new Map<string, Set<Topic>>();
  readonly #terms = new Map<Topic, string[]>();

  constructor(topics: Iterable<Topic>) {
    for (const topic of topics) this.add(topic);
  }

  having(term: string, orUnset: boolean): ReadonlySet<Topic> {
    const topics = this.#topics.get(term) ?? NONE;
    const unset = orUnset && this.#topics.get(term.slice(0, term.indexOf('=')));
    return unset ? new Set([...topics, ...unset]) : topics;
  }

  add(topic: Topic): void {
    const { entry, matched } = topic.route;
    const unset = entry.template.variables.filter(({ name }) => own(matched, name) === undefined);
    const terms = termsOf(topic.params).concat(unset.map(({ name }) => name));
    this.#terms.set(topic, terms);
    for (const term of terms)
      this.#topics.set(term, (this.#topics.get(term) ?? new Set()).add(topic));
  }

  delete(topic: Topic): void {
    for (const term of this.#terms.get(topic) ?? []) {
      const topics = this.#topics.get(term);
      if (topics?.delete(topic) && topics.size === 0) this.#topics.delete(term);
    }
    this.#terms.delete(topic);
  }
}

/** The open topics, found by route or by values without a scan. */
export class TopicIndex {
  readonly #indexes = new Map<ResourceEntry, Index>();

  get isEmpty(): boolean {
    return this.#indexes.size === 0;
  }

  get(entry: ResourceEntry, key: string): Topic | undefined {
    return this.#indexes.get(entry)?.byKey.get(key);
  }

  /** The topics of one resource that have all of these terms, or with `orUnset` no value for one. */
  matching(entry: ResourceEntry, terms: readonly string[] = [], orUnset = false): Topic[] {
    const index = this.#indexes.get(entry);
    if (!index || terms.length === 0) return [...(index?.byKey.values() ?? [])];
    index.byTerm ??= new TermIndex(index.byKey.values());
    const { byTerm } = index;
    const sets = terms.map((term) => byTerm.having(term, orUnset));
    const [smallest = NONE, ...others] = sets.sort((a, b) => a.size - b.size);
    return [...smallest].filter((topic) => others.every((set) => set.has(topic)));
  }

  *[Symbol.iterator](): Generator<Topic> {
    for (const { byKey } of this.#indexes.values()) yield* byKey.values();
  }

  /** The topic of a route, which is new unless it was open. */
  open(route: Route, params: Values): Topic {
    const key = topicKey(route);
    const known = this.get(route.entry, key);
    if (known) return known;

    const topic: Topic = {
      key,
      route,
      params,
      holders: new Set(),
      watch: undefined,
      ready: undefined,
    };
    const index: Index = this.#indexes.get(route.entry) ?? { byKey: new Map() };
    this.#indexes.set(route.entry, index);
    index.byKey.set(key, topic);
    index.byTerm?.add(topic);
    return topic;
  }

  delete(topic: Topic): void {
    const index = this.#indexes.get(topic.route.entry);
    index?.byKey.delete(topic.key);
    index?.byTerm?.delete(topic);
    if (index?.byKey.size === 0) this.#indexes.delete(topic.route.entry);
  }
}

/** URIs that give a handler the same values are one instance, however they are encoded or ordered. */
export function topicKey({ entry, uri, matched }: Route): string {
  if (entry.isOpaque) return uriKey(uri);
  const values = entry.template.variables.map(({ name }) => own(matched, name));
  return values.some(isObject) ? canonicalJson(values) : JSON.stringify(values);
}
