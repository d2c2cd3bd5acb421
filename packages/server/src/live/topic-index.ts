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
  /** Its validated values as text, for `notifyMatching`, and the bare name of each that the URI leaves out. */
  readonly terms: readonly string[];
  /** What keeps it open: subscriptions, and results that `memo` keeps. */
  readonly holders: Set<object>;
  watch: Watch | undefined;
  /** Settles when holders need not wait for the watch any longer. */
  ready: Promise<void> | undefined;
}

interface Index {
  readonly byKey: Map<string, Topic>;
  readonly byTerm: Map<string, Set<Topic>>;
}

const NONE: ReadonlySet<Topic> = new Set();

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
    const having = (term: string) => index.byTerm.get(term) ?? NONE;
    const sets = terms.map((term) =>
      orUnset
        ? new Set([...having(term), ...having(term.slice(0, term.indexOf('=')))])
        : having(term),
    );
    const [smallest = NONE, ...others] = sets.sort((a, b) => a.size - b.size);
    return [...smallest].filter((topic) => others.every((set) => set.has(topic)));
  }

  *[Symbol.iterator](): Generator<Topic> {
    for (const { byKey } of this.#indexes.values()) yield* byKey.values();
  }

  /** The topic of a route, which is new unless it was open. */
  open(route: Route, params: Values): Topic {
    const { entry, matched } = route;
    const key = topicKey(route);
    const known = this.get(entry, key);
    if (known) return known;

    const unset = entry.template.variables.filter(({ name }) => own(matched, name) === undefined);
    const terms = termsOf(params).concat(unset.map(({ name }) => name));
    const topic: Topic = {
      key,
      route,
      params,
      terms,
      holders: new Set(),
      watch: undefined,
      ready: undefined,
    };
    const index: Index = this.#indexes.get(entry) ?? { byKey: new Map(), byTerm: new Map() };
    this.#indexes.set(entry, index);
    index.byKey.set(key, topic);
    for (const term of terms)
      index.byTerm.set(term, (index.byTerm.get(term) ?? new Set()).add(topic));
    return topic;
  }

  delete(topic: Topic): void {
    const index = this.#indexes.get(topic.route.entry);
    if (!index) return;
    index.byKey.delete(topic.key);
    for (const term of topic.terms) {
      const topics = index.byTerm.get(term);
      topics?.delete(topic);
      if (topics?.size === 0) index.byTerm.delete(term);
    }
    if (index.byKey.size === 0) this.#indexes.delete(topic.route.entry);
  }
}

/** URIs that give a handler the same values are one instance, however they are encoded or ordered. */
export function topicKey({ entry, uri, matched }: Route): string {
  if (entry.isOpaque) return uriKey(uri);
  const values = entry.template.variables.map(({ name }) => own(matched, name));
  return values.some(isObject) ? canonicalJson(values) : JSON.stringify(values);
}
