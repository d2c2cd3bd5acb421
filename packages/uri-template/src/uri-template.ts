import { build } from './build.ts';
import { expand } from './expand.ts';
import { generalMatcher } from './match/general.ts';
import { createMatcher } from './match/matcher.ts';
import { isSlot, type Part, parse } from './parse.ts';
import type { ExactParams, Matcher, MatchParams, Params, TemplateValues, Values } from './types.ts';
import { describeVariable, groupByName, type TemplateVariable } from './variables.ts';

/**
 * An RFC 6570 URI template, of any level. Its types follow from the text that it is given.
 *
 * @example
 * const order = new UriTemplate('db://orders/{id}{?limit}');
 * order.expand({ id: 42, limit: 5 }); // 'db://orders/42?limit=5'
 * order.match('db://orders/42'); // { id: '42' }
 */
export class UriTemplate<const T extends string = string> {
  /** The template's text, as it was given. */
  readonly source: T;
  readonly #parts: readonly Part[];
  #variables: readonly TemplateVariable[] | undefined;
  #matcher: Matcher | undefined;
  #exactMatcher: Matcher | undefined;

  /** @throws {UriTemplateError} If `source` is not a template. */
  constructor(source: T) {
    this.source = source;
    this.#parts = parse(source);
  }

  /** One entry for each distinct name, in order of first appearance. */
  get variables(): readonly TemplateVariable[] {
    this.#variables ??= groupByName(this.#parts.filter(isSlot)).map(describeVariable);
    return this.#variables;
  }

  /**
   * Fills in the variables as the RFC says. Those without a value are left out.
   *
   * @throws {UriTemplateError} If a value has no place in a URI, like a nested list.
   */
  expand(values: TemplateValues<T>): string {
    return expand(this.#parts, values as Values);
  }

  /**
   * Like `expand`, but escapes whatever it takes for `match` to return the same values.
   *
   * @throws {UriTemplateError} If no URI matches back to these values.
   */
  build(values: TemplateValues<T>): string {
    return build(this.#parts, values as Values, (uri) => this.match(uri) as Params | null);
  }

  /**
   * Reads the variables from a URI as people write them: escaped or not, with parameters in any
   * order. Returns `null` unless the template accounts for all of the URI.
   *
   * @throws {UriTemplateError} If no separator bounds a repeated variable, as in `{a}-{a}`.
   */
  match(uri: string): MatchParams<T> | null {
    this.#matcher ??= createMatcher(this.#parts);
    return this.#matcher(uri) as MatchParams<T> | null;
  }

  /**
   * Finds values for which `expand` gives this very URI, or returns `null`.
   *
   * @throws {UriTemplateError} If no separator bounds a repeated variable, as in `{a}-{a}`.
   */
  matchExact(uri: string): ExactParams<T> | null {
    this.#exactMatcher ??= generalMatcher(this.#parts, true);
    return this.#exactMatcher(uri) as ExactParams<T> | null;
  }

  /** The template's text. */
  toString(): T {
    return this.source;
  }
}
