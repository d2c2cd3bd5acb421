import { UriTemplateError } from '../error.ts';
import { identityOf, type Matcher } from '../match/matcher.ts';
import { parse } from '../parse.ts';
import { normalize, normalizeEscapes } from '../percent-encoding.ts';
import type { MatchParams, Params } from '../types.ts';
import { UriTemplate } from '../uri-template.ts';
import { prefixPattern, templatePattern } from './pattern.ts';
import { outranks, type Ranked, Shortlist } from './shortlist.ts';
import { type Outline, Trie } from './trie.ts';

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

interface Entry<V> extends Ranked {
  readonly template: UriTemplate;
  readonly value: V;
}

interface Route<V> extends Entry<V> {
  readonly matcher: Matcher;
  readonly outline: Outline;
}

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
  readonly #trie = new Trie<Shortlist<Route<V>>>();
  #added = 0;

  constructor({ order = 'specificity' }: RouterOptions = {}) {
    if (order !== 'specificity' && order !== 'registration') {
      throw new TypeError('order must be "specificity" or "registration"');
    }
    this.#bySpecificity = order === 'specificity';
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
    if (this.#routes.has(source) || this.#statics.has(identity ?? source)) {
      throw new UriTemplateError('This template has already been added', source, 0);
    }

    const order = this.#added++;
    if (identity !== undefined) {
      const entry = { rank: '', order, names: undefined, template: parsed, value };
      this.#statics.set(source, entry).set(identity, entry);
      return this;
    }

    const pattern = (options?.prefix ? prefixPattern : templatePattern)(parse(source));
    const { matcher, outline, names } = pattern;
    const rank = this.#bySpecificity ? pattern.specificity : '';
    const route = { rank, order, names, template: parsed, value, matcher, outline };
    this.#routes.set(source, route);
    this.#trie.update(outline, (shortlist = new Shortlist()) => {
      shortlist.add(route);
      return shortlist;
    });
    return this;
  }

  /** Removes a route, and returns whether it was there. */
  remove(template: string | UriTemplate): boolean {
    const source = `${template}`;
    const route = this.#routes.get(source);
    if (route) {
      this.#trie.update(route.outline, (shortlist) => {
        shortlist?.remove(route);
        return shortlist?.routes.length ? shortlist : undefined;
      });
      return this.#routes.delete(source);
    }

    const entry = this.#statics.get(source);
    if (entry?.template.source !== source) return false;
    this.#statics.delete(identityOf(source));
    this.#statics.delete(source);
    return true;
  }

  /** The best route for `uri`, or `null`. It never throws. */
  match(uri: string): RouteMatch<V> | null {
    let best: Entry<V> | undefined;
    if (this.#statics.size > 0) {
      best = this.#statics.get(uri) ?? this.#statics.get(identityOf(uri));
      if (best && this.#bySpecificity)
        return { value: best.value, params: {}, template: best.template };
    }

    const text = normalizeEscapes(uri);
    const normal = normalize(uri);
    let pathEnd = text.search(/[?#]/);
    if (pathEnd < 0) pathEnd = text.length;
    const shortlists = this.#trie.find(normal, pathEnd);
    // To a template that has no scheme of its own, the case of this one matters.
    if (normal !== text) shortlists.push(...this.#trie.find(text, pathEnd));

    let params: Params | undefined;
    for (const shortlist of shortlists) {
      for (const routes of shortlist.candidates(text.slice(pathEnd + 1))) {
        for (const route of routes) {
          if (best && !outranks(route, best)) break;
          const found = route.matcher.match(uri);
          if (found) {
            best = route;
            params = found;
          }
        }
      }
    }
    return best ? { value: best.value, params: params ?? {}, template: best.template } : null;
  }
}
