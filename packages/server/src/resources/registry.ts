import { Router, UriTemplate } from '@mcp-resources/uri-template';
import { Catalog } from '../catalog/catalog.ts';
import type { ServerOptions } from '../options.ts';
import type { ResourceEntry, Values } from './entry.ts';

/** A URI with the resource that serves it and the values that it matched, not yet validated. */
export interface Route {
  readonly uri: string;
  readonly entry: ResourceEntry;
  readonly matched: Values;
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

  constructor(order: ServerOptions['order'] = 'specificity') {
    if (order !== 'specificity' && order !== 'registration') {
      throw new TypeError("order must be 'specificity' or 'registration'");
    }
    this.#router = new Router({ order });
  }

  /** Whether any resource has an access rule. */
  get guarded(): boolean {
    return this.listed.guarded || this.templates.guarded;
  }

  get(template: string): ResourceEntry | undefined {
    return this.templates.get(template) ?? this.listed.get(template);
  }

  add(entry: ResourceEntry): void {
    this.#router.add(entry.template, entry, { prefix: entry.isPrefix });
    if (entry.isTemplate) this.templates.add(entry);
    if (!entry.isTemplate || entry.definition.list) this.listed.add(entry);
    const query = QUERY_START.exec(entry.key);
    if (entry.isTemplate && query?.[0] === '?') {
      this.#needingQuery.set(entry, new UriTemplate(entry.key.slice(0, query.index)));
    }
  }

  remove(entry: ResourceEntry): void {
    this.#router.remove(entry.key);
    this.templates.remove(entry.key);
    this.listed.remove(entry.key);
    this.#needingQuery.delete(entry);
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
}
