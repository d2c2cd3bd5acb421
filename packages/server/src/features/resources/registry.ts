import { Router, UriTemplate } from '@mcp-resources/uri-template';
import type { ChangeFeed } from '../../dispatch/change-feed.ts';
import { Catalog } from '../catalog/catalog.ts';
import type { ResourceEntry, Values } from './entry.ts';

/** A URI with the resource that serves it and the values that it matched, not yet validated. */
export interface Route {
  readonly uri: string;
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

const QUERY_START = /\{\?|\?/;

/** The registered resources: by URI for reading, and in order for listing. */
export class ResourceRegistry {
  /** What `resources/list` walks: fixed URIs, and templates that list their instances. */
  readonly listed = new Catalog<ResourceEntry>();
  readonly templates = new Catalog<ResourceEntry>();
  readonly #router: Router<ResourceEntry>;
  /** Templates such as `x?q={a}`, which match nothing without a query, by the part before it. */
  readonly #needingQuery = new Map<ResourceEntry, UriTemplate>();
  /** The templates, by what is left of them without their variables' names. */
  readonly #byOutline = new Map<string, ResourceEntry[]>();
  readonly #followers: RegistryFollower[] = [];
  readonly #feed: ChangeFeed;

  constructor(feed: ChangeFeed, order: 'specificity' | 'registration' = 'specificity') {
    if (order !== 'specificity' && order !== 'registration') {
      throw new TypeError("order must be 'specificity' or 'registration'");
    }
    this.#router = new Router({ order });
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

  get(template: string): ResourceEntry | undefined {
    return this.templates.get(template) ?? this.listed.get(template);
  }

  /** Another template that matches just what `entry` does, so that one of them is never reached. */
  twinOf(entry: ResourceEntry): ResourceEntry | undefined {
    return this.#byOutline.get(outlineOf(entry))?.find((other) => other.key !== entry.key);
  }

  add(entry: ResourceEntry): void {
    for (const follower of this.#followers) follower.willAdd?.(entry);
    this.#router.add(entry.template, entry, { prefix: entry.isPrefix });
    if (entry.isTemplate) this.templates.add(entry);
    if (!entry.isTemplate || entry.definition.list) this.listed.add(entry);
    const query = QUERY_START.exec(entry.key);
    if (entry.isTemplate && query?.[0] === '?') {
      this.#needingQuery.set(entry, new UriTemplate(entry.key.slice(0, query.index)));
    }
    this.#changeTwins(entry, (twins) => [...twins, entry]);
    this.#feed.listChanged('resources', entry.visibleTo);
    for (const follower of this.#followers) follower.added?.(entry);
  }

  remove(entry: ResourceEntry): void {
    this.#router.remove(entry.key);
    this.templates.remove(entry.key);
    this.listed.remove(entry.key);
    this.#needingQuery.delete(entry);
    this.#changeTwins(entry, (twins) => twins.filter((twin) => twin !== entry));
    this.#feed.listChanged('resources', entry.visibleTo);
    for (const follower of this.#followers) follower.removed(entry);
  }

  route(uri: string): Route | undefined {
    const match = this.#router.match(uri);
    return match ? { uri, entry: match.value, matched: match.params } : undefined;
  }

  /** The resources that serve a path with some query, or with none. */
  *atPath(path: string): Generator<ResourceEntry> {
    const route = this.route(path);
    if (route) yield route.entry;
    for (const [entry, template] of this.#needingQuery) if (template.match(path)) yield entry;
  }

  #changeTwins(entry: ResourceEntry, change: (twins: ResourceEntry[]) => ResourceEntry[]): void {
    if (!entry.isTemplate) return;
    const outline = outlineOf(entry);
    const twins = change(this.#byOutline.get(outline) ?? []);
    if (twins.length > 0) this.#byOutline.set(outline, twins);
    else this.#byOutline.delete(outline);
  }
}

/** A template with numbers for its variables' names, except where those stand in the URI too. */
function outlineOf({ key, template, isPrefix }: ResourceEntry): string {
  if (isPrefix) return `prefix ${key.split('{', 1)[0]}`;
  const names = template.variables.map(({ name }) => name);
  return key.replace(/\{([+#./]?)([^?&;][^}]*)\}/g, (_, operator: string, list: string) => {
    const numbered = list.replace(/(?<=^|,)[^,:*]+/g, (name) => String(names.indexOf(name)));
    return `{${operator}${numbered}}`;
  });
}
