import { type Auth, permits } from '../../base/auth.ts';
import { type Awaitable, andThen, attempt, every, orNothing } from '../../base/awaitable.ts';
import { mask, type Report, ResourceError } from '../../base/errors.ts';
import type { Services } from '../../dispatch/services.ts';
import type { LooseDefinition, ResourceEntry, Values } from './entry.ts';
import { miss } from './miss.ts';
import type { ResourceRegistry, Route } from './registry.ts';
import { respellings } from './respellings.ts';
import { validate } from './validate.ts';

type Instance = Parameters<NonNullable<LooseDefinition['allowInstance']>>[0];

/** The services, with the registered resources and their rules. */
export interface ResourceServices extends Services {
  readonly registry: ResourceRegistry;
  readonly access: Access;
}

/** Applies the access rules of resources, in one way for every method that can reveal one. */
export class Access {
  readonly #registry: ResourceRegistry;
  readonly #report: Report;

  constructor(registry: ResourceRegistry, report: Report) {
    this.#registry = registry;
    this.#report = report;
  }

  /** The validated values of a route. What the caller may not see throws as not found. */
  authorize(route: Route, auth: Auth | undefined): Awaitable<Values> {
    if (!this.#concerns(route)) return validate(route);
    const params = andThen(this.#allowsResource(route, auth), (allowed) =>
      allowed ? validate(route) : this.#deny(route, auth),
    );
    return andThen(params, (params) =>
      andThen(this.#allowsEveryName(route, params, auth), (allowed) =>
        allowed ? params : this.#deny(route, auth),
      ),
    );
  }

  /** Whether the caller may see a route. Without `params`, its values are validated if a rule needs them. */
  allows(route: Route, auth: Auth | undefined, params?: Values): Awaitable<boolean> {
    if (!this.#concerns(route)) return true;
    return andThen(
      this.#allowsResource(route, auth),
      (allowed) =>
        allowed &&
        this.#withParams(route, params, (params) => this.#allowsEveryName(route, params, auth)),
    );
  }

  /** Like `authorize`, for one who wants to hear of the route's changes. */
  async authorizeUpdates(route: Route, auth: Auth | undefined): Promise<Values> {
    const params = await this.authorize(route, auth);
    const rule = route.entry.allowSubscription;
    if (!rule || (await rule({ auth, uri: route.uri, params } as Instance)) === true) return params;
    return this.#deny(route, auth);
  }

  /** Whether the caller may hear of a change to a route. */
  allowsUpdates(route: Route, auth: Auth | undefined, params: Values): Awaitable<boolean> {
    const verdict = this.allows(route, auth, params);
    const rule = route.entry.allowSubscription;
    if (!rule) return verdict;
    const instance = { auth, uri: route.uri, params } as Instance;
    const report = (error: unknown) => void mask(error, this.#report);
    return andThen(verdict, (allowed) => allowed && permits(rule, instance, report));
  }

  /** Whether a rule stands on another spelling of the route, so that no shared cache may hold it. */
  isShadowedByRule(route: Route, params: Values): boolean {
    return this.#registry.guarded && this.#respellings(route, params).length > 0;
  }

  /** Whether a URI that `entry` lists or suggests may be shown: both it and the URI's owner must allow. */
  allowsMention(
    entry: ResourceEntry,
    uri: string,
    auth: Auth | undefined,
    isReal = false,
  ): Awaitable<boolean> {
    const served = this.#registry.route(uri);
    return andThen(!served || this.allows({ ...served, isReal }, auth), (allowed) => {
      if (!allowed || served?.entry === entry) return allowed;
      const matched = entry.template.match(uri);
      return matched ? this.allows({ entry, uri, matched, isReal }, auth) : !entry.allowInstance;
    });
  }

  /** Lets a source ask about its own instances. */
  async allowsValues(
    entry: ResourceEntry,
    values: Values,
    auth: Auth | undefined,
  ): Promise<boolean> {
    if (!this.#registry.guarded) return true;
    const uri = await orNothing(() => entry.uriFor(values));
    return uri !== undefined && this.allowsMention(entry, uri, auth);
  }

  /**
   * Asks `allowInstance` while some required variables are still `unfilled`. A rule that reads one of
   * them has judged nothing, so it denies. So does one that reads a URI with a gap in its middle.
   */
  async allowsPartly(
    { entry, uri, matched }: Route,
    known: Values,
    unfilled: readonly string[],
    auth: Auth | undefined,
  ): Promise<boolean> {
    const names = entry.template.variables.map(({ name }) => name);
    const lastFilled = names.findLastIndex((name) => Object.hasOwn(matched, name));
    let hasGuessed = false;
    const trap = (value?: string) => ({
      enumerable: true,
      get() {
        hasGuessed = true;
        return value;
      },
    });
    const instance = { auth, uri, params: { ...known } };
    for (const name of unfilled) Object.defineProperty(instance.params, name, trap());
    if (unfilled.some((name) => names.indexOf(name) < lastFilled))
      Object.defineProperty(instance, 'uri', trap(uri));
    // A rule that trips over a missing value is not at fault.
    const report = (error: unknown) => void (hasGuessed || this.#report(error));
    return (await permits(entry.allowInstance, instance as Instance, report)) && !hasGuessed;
  }

  /** Whether a rule, or another's `redact`, can bear on a route. A removed resource's rules still do. */
  #concerns({ entry }: Route): boolean {
    const { guarded, redacting } = this.#registry;
    return entry.visibleTo !== undefined || guarded || redacting > (entry.redact ? 1 : 0);
  }

  #deny({ uri, written = uri }: Route, auth: Auth | undefined): Promise<never> {
    return miss(written, auth, this.#registry, 'denied');
  }

  #allowsInstance(
    { entry, uri }: Route,
    params: Values,
    auth: Auth | undefined,
  ): Awaitable<boolean> {
    if (!entry.isTemplate && !entry.isPrefix) return true;
    return permits(entry.allowInstance, { auth, uri, params } as Instance, this.#report);
  }

  #allowsResource({ entry }: Route, auth: Auth | undefined): Awaitable<boolean> {
    return entry.visibleTo?.(auth) ?? true;
  }

  /** A URI is allowed only if what it really stands for is, such as the target of a link. */
  #allowsEveryName(route: Route, params: Values, auth: Auth | undefined): Awaitable<boolean> {
    const verdict = this.#allowsEverySpelling(route, params, auth);
    const { entry } = route;
    if (!entry.realParams || route.isReal) return verdict;
    const allowsReal = async () => {
      const values = await entry.realParams?.(params as never);
      const uri = values && entry.uriFor(values);
      if (uri === undefined || uri === route.uri) return true;
      const isEvasion = evadesRedact(route, this.#registry.route(uri));
      return !isEvasion && this.allowsMention(entry, uri, auth, true);
    };
    return andThen(verdict, (allowed) => allowed && permits(allowsReal, undefined, this.#report));
  }

  #allowsEverySpelling(route: Route, params: Values, auth: Auth | undefined): Awaitable<boolean> {
    const ownerAllows = (other: Route) =>
      !evadesRedact(route, other) &&
      andThen(
        other.entry === route.entry || this.#allowsResource(other, auth),
        (allowed) =>
          allowed &&
          this.#withParams(other, undefined, (own) => this.#allowsInstance(other, own, auth)),
      );
    return andThen(
      this.#allowsInstance(route, params, auth),
      (allowed) => allowed && every(this.#respellings(route, params), ownerAllows),
    );
  }

  /** Values that do not validate cannot be judged, so they pass only where there is no judge. */
  #withParams(
    route: Route,
    known: Values | undefined,
    judge: (params: Values) => Awaitable<boolean>,
  ): Awaitable<boolean> {
    const params = attempt<Values | undefined>(
      () => known ?? validate(route),
      (error) => {
        if (!(error instanceof ResourceError)) this.#report(error);
        return undefined;
      },
    );
    return andThen(params, (valid) =>
      valid ? judge(valid) : !route.entry.allowInstance && judge(route.matched),
    );
  }

  /** The routes with a rule or `redact`, among those that may stand for the same thing as this one. */
  #respellings(route: Route, params: Values): Route[] {
    const registry = this.#registry;
    const others = [...respellings(route, params)]
      .filter((uri) => registry.spelling(uri) !== route.uri)
      .flatMap((uri) => registry.match(uri) ?? []);
    const rivals = [route, ...others].flatMap((each) => [...registry.rivalsOf(each)]);
    return [...others, ...rivals].filter(
      (other) => other.entry.visibleTo || evadesRedact(route, other),
    );
  }
}

/** Whether a route would show what another, for the same thing, redacts. */
function evadesRedact({ entry }: Route, other: Route | undefined): boolean {
  if (!other?.entry.redact || other.entry.redact === entry.redact) return false;
  // Of two templates that differ only in their optional variables, each may redact in its own way.
  return !entry.redact || other.entry.literals !== entry.literals;
}
