import { validUri } from '@mcp-resources/protocol/wire';
import { Router, UriTemplate } from '@mcp-resources/uri-template';
import {
  asParsed,
  equivalents,
  Hosts,
  withoutQuery,
  withRawText,
} from '@mcp-resources/uri-template/spelling';
import { orNothing } from '../../base/awaitable.ts';
import type { ChangeFeed } from '../../dispatch/change-feed.ts';
import { Catalog } from '../catalog/catalog.ts';
import { Groups } from '../catalog/groups.ts';
import type { ResourceEntry, Values } from './entry.ts';

/** A URI with the resource that serves it and the values that it matched, not yet validated. */
export interface Route {
  readonly uri: string;
  /** The spelling that was asked for, where that is not `uri`, the one that is served. */
  readonly written?: string;
  /** That spelling, or else its nearest equivalent that the template matches. */
  readonly requested?: string;
  readonly entry: ResourceEntry;
  readonly matched: Values;
  /** Whether `realParams` gave it, and so need not be asked again. */
  readonly isReal?: boolean;
}

/** Follows resources as they come and go. */
export interface RegistryFollower {
  /** Runs before `entry` is added, while its URIs still have their former owner. */
  willAdd?(entry: ResourceEntry): void;
  added?(entry: ResourceEntry): void;
  removed(entry: ResourceEntry): void;
}

const HAS_ONE_SPELLING = /^[a-z][a-z\d+.-]*:[\w./~-]*$/;
const LONG_URI = 1000;
const QUERY_START = /\{\?|\?/;
const EXPLODED = /\{(\w+)\*\}/g;

/** The registered resources: by URI for reading, and in order for listing. */
export class ResourceRegistry {
  /** What `resources/list` walks: fixed URIs, and templates that list their instances. */
  readonly listed = new Catalog<ResourceEntry>();
  readonly templates = new Catalog<ResourceEntry>();
  /** How many resources have a `redact`. */
  redacting = 0;
  /** Whether something other than a resource serves a URI just as it is written. */
  isServedElsewhere = (_uri: string) => false;
  readonly #router: Router<ResourceEntry>;
  /** Under `order: 'registration'`, finds the resource that a wider one may stand in front of. */
  readonly #bySpecificity: Router<ResourceEntry> | undefined;
  /** Templates such as `x?q={a}`, which match nothing without a query, by the part before it. */
  readonly #needingQuery = new Map<ResourceEntry, UriTemplate>();
  /** The resources, by the literal text of their templates. */
  readonly #byLiterals = new Groups<ResourceEntry>();
  /** Templates such as `x/{a*}`, which are often meant as `x/{+a}`, with that form. */
  readonly #exploded = new Map<ResourceEntry, UriTemplate>();
  readonly #hosts = new Hosts();
  readonly #followers: RegistryFollower[] = [];
  readonly #feed: ChangeFeed;

  constructor(feed: ChangeFeed, order: 'specificity' | 'registration' = 'specificity') {
    if (order !== 'specificity' && order !== 'registration') {
      throw new TypeError("order must be 'specificity' or 'registration'");
    }
    this.#router = new Router({ order });
    this.#bySpecificity = order === 'registration' ? new Router() : undefined;
    this.#feed = feed;
  }

  follow(follower: RegistryFollower): void {
    this.#followers.push(follower);
  }

  /** Whether any resource suggests values. */
  get completes(): boolean {
    return this.listed.completes || this.templates.completes;
  }

  /** Whether any resource has an access rule. */
  get guarded(): boolean {
    return this.listed.guarded || this.templates.guarded;
  }

  /** Every resource: those that are listed, and then the other templates. */
  get entries(): Set<ResourceEntry> {
    return new Set([...this.listed.entries, ...this.templates.entries]);
  }

  get(template: string): ResourceEntry | undefined {
    return this.templates.get(template) ?? this.listed.get(template);
  }

  /** Another template that matches just what `entry` does, so that one of them is never reached. */
  twinOf(entry: ResourceEntry): ResourceEntry | undefined {
    return [...this.#byLiterals.get(entry.literals)].find(
      (other) => other.outline === entry.outline && other.key !== entry.key && other.isTemplate,
    );
  }

  add(entry: ResourceEntry): void {
    for (const follower of this.#followers) follower.willAdd?.(entry);
    for (const router of [this.#router, this.#bySpecificity])
      router?.add(entry.template, entry, { prefix: entry.isPrefix });
    if (entry.isTemplate) this.templates.add(entry);
    if (!entry.isTemplate || entry.definition.list) this.listed.add(entry);
    const query = QUERY_START.exec(entry.key);
    if (entry.isTemplate && query?.[0] === '?') {
      this.#needingQuery.set(entry, new UriTemplate(entry.key.slice(0, query.index)));
    }
    const wider = entry.key.replace(EXPLODED, '{+$1}');
    if (wider !== entry.key) this.#exploded.set(entry, new UriTemplate(wider));
    if (entry.redact) this.redacting++;
    this.#hosts.count(entry.key, 1);
    this.#byLiterals.add(entry.literals, entry);
    this.#feed.listChanged('resources', entry.visibleTo);
    for (const follower of this.#followers) follower.added?.(entry);
  }

  remove(entry: ResourceEntry): void {
    this.#router.remove(entry.key);
    this.#bySpecificity?.remove(entry.key);
    this.templates.remove(entry.key);
    this.listed.remove(entry.key);
    this.#needingQuery.delete(entry);
    this.#exploded.delete(entry);
    if (entry.redact) this.redacting--;
    this.#hosts.count(entry.key, -1);
    this.#byLiterals.delete(entry.literals, entry);
    this.#feed.listChanged('resources', entry.visibleTo);
    for (const follower of this.#followers) follower.removed(entry);
  }

  /** Resolves a URI, or else its nearest equivalent, to its resource and the one spelling that is served. */
  route(written: string): Route | undefined {
    const exact = this.match(written);
    if (exact && HAS_ONE_SPELLING.test(written)) return exact;
    const found = exact ?? this.#matchEquivalent(written);
    if (!found) return undefined;
    const uri = found.entry.spell(found.uri, found.matched);
    // Escaped as lists escape it, unless the template's own brackets then fail to match.
    const escaped = found.entry.isTemplate ? validUri(uri) : uri;
    if (escaped === written && found.uri === written) return found;
    const route = this.match(escaped) ?? this.match(uri) ?? found;
    const requested = route.entry === found.entry ? found.uri : route.uri;
    return route.uri === written ? route : { ...route, written, requested };
  }

  /** The spelling under which a URI is served. One that nothing serves stays as it is. */
  spelling(uri: string): string {
    return this.route(uri)?.uri ?? uri;
  }

  /** Like `spelling`, but a URI that is left to the delegates is spelt as those are likely to read it. */
  forMiddleware(uri: string): string {
    return this.route(uri)?.uri ?? this.spelling(asParsed(uri));
  }

  /** The route of a URI as written. */
  match(uri: string, router = this.#router): Route | undefined {
    // Escapes are slow to match, and a URI's served spelling may have thousands.
    const match = router.match(uri.length > LONG_URI ? withRawText(uri) : uri);
    return match ? { uri, entry: match.value, matched: match.params } : undefined;
  }

  /**
   * The other resources that match a route's URI and are no wider: those that differ only in their
   * optional variables, and one that lost only by the order of registration.
   */
  *rivalsOf({ uri, entry }: Route): Generator<Route> {
    const narrowest = this.#bySpecificity && this.match(uri, this.#bySpecificity);
    if (narrowest && narrowest.entry !== entry) yield narrowest;
    const spans = ({ key, isPrefix }: ResourceEntry) => isPrefix || /\{\+|\{\/[^}]*\*/.test(key);
    for (const other of this.#byLiterals.get(entry.literals)) {
      const matched =
        other !== entry && (spans(entry) || !spans(other)) && other.template.match(uri);
      if (matched) yield { uri, entry: other, matched };
    }
  }

  /** The resources that serve a path with some query, or with none. */
  *atPath(path: string): Generator<ResourceEntry> {
    const route = this.route(path);
    if (route) yield route.entry;
    for (const [entry, template] of this.#needingQuery) if (template.match(path)) yield entry;
  }

  /** The resources that would serve a URI with `{+a}` for their `{a*}`, each with that template. */
  *ifSlashesMatched(uri: string): Generator<[ResourceEntry, UriTemplate]> {
    for (const [entry, wider] of this.#exploded) {
      // The wider form of a template that repeats the variable cannot be matched, and throws.
      if (orNothing(() => wider.match(uri))) yield [entry, wider];
    }
  }

  /** A resource whose template differs from this one only in its query. */
  withOtherQuery(template: string): ResourceEntry | undefined {
    const path = withoutQuery(template);
    return [...this.entries].find(({ key }) => withoutQuery(key) === path);
  }

  #matchEquivalent(written: string): Route | undefined {
    for (const spellings of equivalents(written, this.#hosts)) {
      const [route, rival] = spellings.flatMap((spelling) => this.match(spelling) ?? []);
      // Between `x://Ab` and `x://AB`, a guess could read the wrong one.
      if (rival) return undefined;
      if (!route) continue;
      // One that has a rule or `redact` keeps all its spellings, so that none leads around that.
      const yields = !route.entry.isProtected && this.isServedElsewhere(written);
      return yields ? undefined : route;
    }
    return undefined;
  }
}
