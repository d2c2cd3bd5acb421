import { type Auth, permits } from '../auth.ts';
import { type Awaitable, andThen, attempt, every } from '../awaitable.ts';
import { notFound, type Report, ResourceError } from '../errors.ts';
import type { LooseDefinition, ResourceEntry, Values } from './entry.ts';
import type { ResourceRegistry, Route } from './registry.ts';
import { respellings } from './respellings.ts';
import { validate } from './validate.ts';

type Instance = Parameters<NonNullable<LooseDefinition['allowInstance']>>[0];

/** Applies the access rules of resources, in one way for every method that can reveal one. */
export class Access {
  readonly #registry: ResourceRegistry;
  readonly #report: Report;

  constructor(registry: ResourceRegistry, report: Report) {
    this.#registry = registry;
    this.#report = report;
  }

  /** Whether any rule can bear on a route. A removed resource's own rules still do. */
  concerns({ entry }: Route): boolean {
    return entry.visibleTo !== undefined || this.#registry.guarded;
  }

  /** The validated values of a route. What the caller may not see throws as not found. */
  admit(route: Route, auth: Auth | undefined): Awaitable<Values> {
    if (!this.concerns(route)) return validate(route);
    const demand = (allowed: boolean) => {
      if (!allowed) throw notFound(route.uri);
    };
    const params = andThen(this.#allowsResource(route, auth), (allowed) => {
      demand(allowed);
      return validate(route);
    });
    return andThen(params, (params) =>
      andThen(this.#allowsEverySpelling(route, params, auth), (allowed) => {
        demand(allowed);
        return params;
      }),
    );
  }

  /** Whether the caller may see a route. Without `params`, its values are validated if a rule needs them. */
  allows(route: Route, auth: Auth | undefined, params?: Values): Awaitable<boolean> {
    if (!this.concerns(route)) return true;
    return andThen(
      this.#allowsResource(route, auth),
      (allowed) =>
        allowed &&
        this.#withParams(route, params, (params) => this.#allowsEverySpelling(route, params, auth)),
    );
  }

  /** Whether a rule stands on another spelling of the route, so that no shared cache may hold it. */
  isShadowedByRule(route: Route, params: Values): boolean {
    return this.#registry.guarded && this.#respellings(route, params).length > 0;
  }

  /** Whether a URI that `entry` lists or suggests may be shown: both it and the URI's owner must allow. */
  allowsMention(entry: ResourceEntry, uri: string, auth: Auth | undefined): Awaitable<boolean> {
    const owner = this.#registry.route(uri);
    return andThen(!owner || this.allows(owner, auth), (allowed) => {
      if (!allowed || owner?.entry === entry) return allowed;
      const matched = entry.template.match(uri);
      return matched ? this.allows({ entry, uri, matched }, auth) : !entry.allowInstance;
    });
  }

  /** Asks `allowInstance` alone. */
  allowsInstance(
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

  #allowsEverySpelling(route: Route, params: Values, auth: Auth | undefined): Awaitable<boolean> {
    const ownerAllows = (other: Route) =>
      andThen(
        other.entry === route.entry || this.#allowsResource(other, auth),
        (allowed) =>
          allowed &&
          this.#withParams(other, undefined, (own) => this.allowsInstance(other, own, auth)),
      );
    return andThen(
      this.allowsInstance(route, params, auth),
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

  /** The guarded routes among the other spellings of a route. */
  #respellings(route: Route, params: Values): Route[] {
    return [...respellings(route, params)]
      .map((spelling) => this.#registry.route(spelling))
      .filter((other): other is Route => other?.entry.visibleTo !== undefined);
  }
}
