import { nameOf } from '../match/parameters.ts';

/** Where a route stands among the others. */
export interface Ranked {
  readonly rank: string;
  readonly order: number;
  /** The names of the query parameters that it takes, if it takes no others. */
  readonly names: readonly string[] | undefined;
}

export function outranks(a: Ranked, b: Ranked): boolean {
  return a.rank === b.rank ? a.order < b.order : a.rank < b.rank;
}

/** The key of the routes that might take any parameter. No name has an `=`. */
const ANY_NAME = '=';

/** The routes that share an outline, best first. Only their parameters can tell them apart. */
export class Shortlist<Route extends Ranked> {
  readonly routes: Route[] = [];
  #byName: Map<string, Route[]> | undefined;

  add(route: Route): void {
    insert(this.routes, route);
    if (this.routes.length === 1) return;
    const unindexed = this.#byName ? [route] : this.routes;
    this.#byName ??= new Map();
    for (const each of unindexed) {
      for (const name of new Set(each.names ?? [ANY_NAME])) {
        const routes = this.#byName.get(name) ?? [];
        this.#byName.set(name, routes);
        insert(routes, each);
      }
    }
  }

  remove(route: Route): void {
    this.routes.splice(placeOf(this.routes, route), 1);
    for (const name of new Set(route.names ?? [ANY_NAME])) {
      const routes = this.#byName?.get(name);
      routes?.splice(placeOf(routes, route), 1);
      if (routes?.length === 0) this.#byName?.delete(name);
    }
    if (this.routes.length < 2) this.#byName = undefined;
  }

  /** Lists, each best first, that between them hold every route that could take this query. */
  candidates(query: string): (readonly Route[])[] {
    const byName = this.#byName;
    if (!byName || !query) return [this.routes];
    const rarest = query
      .split('&')
      .map((parameter) => byName.get(nameOf(parameter)) ?? [])
      .reduce((a, b) => (a.length < b.length ? a : b));
    return [rarest, byName.get(ANY_NAME) ?? []];
  }
}

function insert<Route extends Ranked>(routes: Route[], route: Route): void {
  routes.splice(placeOf(routes, route), 0, route);
}

function placeOf(routes: readonly Ranked[], route: Ranked): number {
  let low = 0;
  let high = routes.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (outranks(routes[middle] as Ranked, route)) low = middle + 1;
    else high = middle;
  }
  return low;
}
