import { canonicalJson, isObject } from '../json.ts';
import type { ResourceEntry, Values } from '../resources/entry.ts';
import type { Route } from '../resources/registry.ts';
import { uriKey } from '../resources/uri-key.ts';
import { own } from '../resources/validate.ts';
import type { Subscription } from './listener.ts';
import type { Watch } from './watch.ts';

/** One instance of a resource that somebody subscribes to, under whatever spellings. */
export interface Topic {
  readonly key: string;
  /** The first subscriber's route, and its validated values. */
  readonly route: Route;
  readonly params: Values;
  /** Its validated values, each as one string for `notifyMatching` to look up. */
  readonly terms: readonly string[];
  readonly subscriptions: Set<Subscription>;
  watch: Watch | undefined;
  /** Settles when subscribers need not wait for the watch any longer. */
  ready: Promise<void> | undefined;
}

interface Index {
  readonly byKey: Map<string, Topic>;
  readonly byTerm: Map<string, Set<Topic>>;
}

/** The topics that have subscribers, found by route or by values without a scan. */
export class Topics {
  readonly #indexes = new Map<ResourceEntry, Index>();

  get isEmpty(): boolean {
    return this.#indexes.size === 0;
  }

  find(route: Route): Topic | undefined {
    return this.#indexes.get(route.entry)?.byKey.get(topicKey(route));
  }

  /** The topics of one resource that have all of these terms. */
  matching(entry: ResourceEntry, terms: readonly string[] = []): Topic[] {
    const index = this.#indexes.get(entry);
    if (!index) return [];
    const sets = terms.map((term) => index.byTerm.get(term) ?? new Set<Topic>());
    const [smallest = index.byKey.values(), ...others] = sets.sort((a, b) => a.size - b.size);
    return [...smallest].filter((topic) => others.every((set) => set.has(topic)));
  }

  *[Symbol.iterator](): Generator<Topic> {
    for (const { byKey } of this.#indexes.values()) yield* byKey.values();
  }

  open(route: Route, params: Values): Topic {
    const known = this.find(route);
    if (known) return known;

    const key = topicKey(route);
    const topic: Topic = {
      key,
      route,
      params,
      terms: termsOf(params),
      subscriptions: new Set(),
      watch: undefined,
      ready: undefined,
    };
    const index: Index = this.#indexes.get(route.entry) ?? { byKey: new Map(), byTerm: new Map() };
    this.#indexes.set(route.entry, index);
    index.byKey.set(key, topic);
    for (const term of topic.terms)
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
function topicKey({ entry, uri, matched }: Route): string {
  if (entry.isOpaque) return uriKey(uri);
  const values = entry.template.variables.map(({ name }) => own(matched, name));
  return values.some(isObject) ? canonicalJson(values) : JSON.stringify(values);
}

/** Values as text that is the same on every replica. `42`, `42n` and `'42'` give the same term. */
export function termsOf(values: Values): string[] {
  return Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${canonicalJson(asText(value))}`);
}

function asText(value: unknown, depth = 0): unknown {
  if (typeof value !== 'object' || value === null) return String(value);
  if ('toJSON' in value && typeof value.toJSON === 'function') return String(value.toJSON());
  // A schema may turn an id into a whole record, cycles included.
  if (depth > 2) return '';
  const inner = (item: unknown) => asText(item, depth + 1);
  if (Array.isArray(value) || value instanceof Set) return Array.from(value, inner);
  const entries = value instanceof Map ? [...value] : Object.entries(value);
  return Object.fromEntries(entries.map(([name, item]) => [name, inner(item)]));
}
