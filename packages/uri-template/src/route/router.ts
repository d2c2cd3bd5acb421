import { UriTemplateError } from '../error.ts';
import { identityOf } from '../match/matcher.ts';
import { nameOf } from '../match/parameters.ts';
import { parse } from '../parse.ts';
import { isPlain, normalize, normalizeEscapes } from '../percent-encoding.ts';
import type { MatchParams, Params } from '../types.ts';
import { UriTemplate } from '../uri-template.ts';
import { type Pattern, prefixPattern, readGaps, templatePattern } from './pattern.ts';
import { createTrie, find, update } from './trie.ts';

/** Options of a {@link Router}. */
export interface RouterOptions {
  /**
   * Which template wins where several match: the most specific (the default), or the first added.
   */
  readonly order?: 'specificity' | 'registration' | undefined;
}

/** Options of one route. */
export interface RouteOptions {
  /**
   * Match every URI that starts with the text before the first `{`. If the template ends in its
   * only variable, that gets the rest.
   */
  readonly prefix?: boolean | undefined;
}

/** The route that a URI led to. */
export interface RouteMatch<V> {
  /** What the template was added with. */
  value: V;
  /** The variables, as `template.match` finds them. */
  params: MatchParams;
  /** The template that matched. */
  template: UriTemplate;
}

interface Entry<V> {
  readonly template: UriTemplate;
  readonly value: V;
  readonly order: number;
}

interface Route<V> extends Entry<V>, Pattern {}

/** Stands for the names of a route that might take any query parameter. No name has an `=`. */
const ANY_NAME = '=';

/**
 * Finds the template that a URI belongs to, in a time that does not depend on how many there are.
 *
 * @example
 * const router = new Router<string>();
 * router.add('db://orders/{id}', 'order');
 * router.match('db://orders/42'); // { value: 'order', params: { id: '42' }, template }
 */
export class Router<V> {
  readonly #bySpecificity: boolean;
  /** Templates without variables, both as they were spelt and by their identity. */
  readonly #statics = new Map<string, Entry<V>>();
  readonly #routes = new Map<string, Route<V>>();
  readonly #trie = createTrie<Route<V>>();
  /** By outline and parameter name, for routes that nothing but their parameters tells apart. */
  readonly #byName = new Map<string, Route<V>[]>();
  #added = 0;
  #gapNames: Pattern['gapNames'];

  constructor(options?: RouterOptions) {
    this.#bySpecificity = options?.order !== 'registration';
  }

  /**
   * Adds a route.
   *
   * @throws {UriTemplateError} If the template is malformed, cannot be matched or is already there.
   */
  add(template: string | UriTemplate, value: V, options?: RouteOptions): this {
    const parsed = typeof template === 'string' ? new UriTemplate(template) : template;
    const { source } = parsed;
    const identity = options?.prefix || source.includes('{') ? undefined : identityOf(source);
    if (
      this.#routes.has(source) ||
      this.#hasStatic(source) ||
      (identity && this.#statics.has(identity))
    ) {
      throw new UriTemplateError('The template has already been added', source, 0);
    }

    const order = this.#added++;
    if (identity !== undefined) {
      const entry = { template: parsed, value, order };
      this.#statics.set(source, entry).set(identity, entry);
      return this;
    }

    const pattern = (options?.prefix ? prefixPattern : templatePattern)(parse(source));
    const { match, outline, rank, names } = pattern;
    // Templates that come by the thousand have the same variables, and one list stays in the cache.
    if (pattern.gapNames?.join() !== this.#gapNames?.join()) this.#gapNames = pattern.gapNames;
    const gapNames = this.#gapNames;
    const route = { template: parsed, value, order, match, outline, rank, names, gapNames };
    this.#routes.set(source, route);
    this.#update(route, (routes) => {
      routes.splice(routes.findLastIndex((other) => this.#outranks(other, route)) + 1, 0, route);
    });
    return this;
  }

  /** Removes a route, and returns whether it was there. */
  remove(template: string | UriTemplate): boolean {
    const source = `${template}`;
    const route = this.#routes.get(source);
    if (route) {
      this.#update(route, (routes) => routes.splice(routes.indexOf(route), 1));
      return this.#routes.delete(source);
    }
    if (!this.#hasStatic(source)) return false;
    this.#statics.delete(source);
    this.#statics.delete(identityOf(source));
    return true;
  }

  /** The best route for `uri`, or `null`. It never throws. */
  match(uri: string): RouteMatch<V> | null {
    const exact = this.#statics.size > 0 ? this.#statics.get(uri) : undefined;
    if (exact && this.#bySpecificity)
      return { value: exact.value, params: {}, template: exact.template };

    const plain = isPlain(uri);
    let best = exact ?? (plain ? undefined : this.#statics.get(identityOf(uri)));
    let params: Params | undefined;
    const consider = (routes: Route<V>[], bounds?: readonly number[]): void => {
      for (const route of routes) {
        if (best && !this.#outranks(route, best)) return;
        const found = (bounds && readGaps(route, uri, bounds)) ?? route.match(uri);
        if (found) {
          best = route;
          params = found;
        }
      }
    };

    if (plain) find(this.#trie, uri, uri.length, consider);
    else this.#search(uri, consider);
    return best ? { value: best.value, params: params ?? {}, template: best.template } : null;
  }

  /** An identity can look like a template: that of `%7Ba%7D` is `{a}`. */
  #hasStatic(source: string): boolean {
    return this.#statics.get(source)?.template.source === source;
  }

  /** Offers lists, each best first, that between them hold every route that could match. */
  #search(uri: string, consider: (routes: Route<V>[]) => void): void {
    const text = normalizeEscapes(uri);
    const pathEnd = text.search(/[?#]|$/);
    const query = text.slice(pathEnd + 1);

    const narrow = (routes: Route<V>[]): void => {
      if (routes[1] && query) {
        const { outline } = routes[1];
        const taking = (name: string): Route<V>[] => this.#byName.get(`${outline}?${name}`) ?? [];
        const lists = query.split('&').map(nameOf).map(taking);
        consider(lists.reduce((a, b) => (a.length < b.length ? a : b)));
        consider(taking(ANY_NAME));
      } else {
        consider(routes);
      }
    };

    const normal = normalize(uri);
    find(this.#trie, normal, pathEnd, narrow);
    // To a template that has no scheme of its own, the case of the URI's matters.
    if (text !== normal) find(this.#trie, text, pathEnd, narrow);
  }

  /** Applies `change` to each list that holds a route. */
  #update({ outline, names = [ANY_NAME] }: Pattern, change: (routes: Route<V>[]) => void): void {
    update(this.#trie, outline, change);
    for (const name of names) {
      const key = `${outline}?${name}`;
      const routes = this.#byName.get(key) ?? [];
      change(routes);
      if (routes[0]) this.#byName.set(key, routes);
      else this.#byName.delete(key);
    }
  }

  #outranks(route: Route<V>, { rank = '', order }: Entry<V> & Partial<Pattern>): boolean {
    return this.#bySpecificity && route.rank !== rank ? route.rank < rank : route.order < order;
  }
}
