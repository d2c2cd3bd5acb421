import { UriTemplate } from '@mcp-resources/uri-template';
import { type Auth, permits } from '../auth.ts';
import { type Awaitable, andThen, attempt, every } from '../awaitable.ts';
import { notFound, type Report, ResourceError } from '../errors.ts';
import type { LooseDefinition, Values } from './entry.ts';
import type { ResourceRegistry, Route } from './registry.ts';
import { decodeEscapes, uriKey } from './uri-key.ts';
import { validate } from './validate.ts';

type Instance = Parameters<NonNullable<LooseDefinition['allowInstance']>>[0];

/** Applies the access rules of resources, in one way for every method that can reveal one. */
export class Access {
  readonly #registry: ResourceRegistry;
  readonly #report: Report;
  readonly #wholeUri = new UriTemplate('{+uri}');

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

  /** Asks `allowInstance` alone. */
  allowsInstance(
    { entry, uri }: Route,
    params: Values,
    auth: Auth | undefined,
  ): Awaitable<boolean> {
    if (!entry.isTemplate && !entry.isPrefix) return true;
    return permits(entry.definition.allowInstance, { auth, uri, params } as Instance, this.#report);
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
      valid ? judge(valid) : !route.entry.definition.allowInstance && judge(route.matched),
    );
  }

  /**
   * The guarded routes of the other ways to write a URI. Without these, `secret%2Fa` or `07` would
   * slip past a narrow rule and be served by a wider template.
   */
  #respellings({ entry, uri, matched }: Route, params: Values): Route[] {
    // Defaults are left out: `7?limit=20` would miss a rule on `7`.
    const converted = () =>
      Object.fromEntries(Object.keys(matched).map((name) => [name, params[name]]));
    const spellings = new Set([uriKey(uri)]);
    const rebuild = (build: () => string) => {
      try {
        spellings.add(build());
      } catch {
        // Values with no URI of their own, such as objects from a schema, have no other owner.
      }
    };
    if (entry.isOpaque) rebuild(() => this.#wholeUri.build({ uri: decodeEscapes(uri) }));
    else if (entry.isTemplate) rebuild(() => entry.uriFor(matched));
    if (entry.schemas.length > 0) rebuild(() => entry.uriFor(converted()));

    spellings.delete(uri);
    return [...spellings]
      .map((spelling) => this.#registry.route(spelling))
      .filter((other): other is Route => other?.entry.visibleTo !== undefined);
  }
}
