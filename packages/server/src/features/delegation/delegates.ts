import { asFilePaths, asParsed } from '@mcp-resources/uri-template/spelling';
import type { Auth } from '../../base/auth.ts';
import { type Awaitable, every } from '../../base/awaitable.ts';
import type { JsonObject } from '../../base/json.ts';
import { LIST_KINDS } from '../../dispatch/change-feed.ts';
import type { Owner } from '../../dispatch/middleware.ts';
import type { Origin } from '../../dispatch/request.ts';
import type { Services } from '../../dispatch/services.ts';
import type { Catalog, Registered } from '../catalog/catalog.ts';
import type { ResourceServices } from '../resources/access.ts';
import type { ResourceRegistry } from '../resources/registry.ts';
import type { Delegate, DelegateCaller, ListName } from './delegate.ts';

/** A delegate while its module is mounted. */
export interface Mounted {
  readonly delegate: Delegate;
  readonly owner: Owner | undefined;
  /** Its place in the order of mounting, which is the same on every replica. */
  readonly rank: number;
  /** Its module's rule. */
  allows(auth: Auth | undefined): Awaitable<boolean>;
  isOver: boolean;
}

/** A request or a subscriber, as far as a delegate has to know it. */
export interface Asker {
  readonly origin: Origin;
  readonly auth: Auth | undefined;
}

type Asking = Asker & { readonly signal: AbortSignal };

/** A delegate that a caller may use, with its view of that caller. */
export interface Allowed {
  readonly mounted: Mounted;
  readonly caller: DelegateCaller;
}

/** The services, with the server's own entries and the callers that delegates get. */
interface Surroundings extends Pick<Services, 'feed' | 'report'> {
  readonly registry: ResourceRegistry;
  readonly tools: Catalog<Registered>;
  readonly prompts: Catalog<Registered>;
  readonly callers: {
    isUsed: boolean;
    of(asker: Asker, mounted: Mounted): Promise<DelegateCaller>;
  };
}

/** The services, with all that can serve a URI. */
export interface DelegateServices extends ResourceServices {
  readonly delegates: Delegates;
}

/** What each list holds, its method, and the field that names an item in it. */
export const LISTS = {
  tools: { noun: 'Tool', method: 'tools/list', key: 'name' },
  prompts: { noun: 'Prompt', method: 'prompts/list', key: 'name' },
  resources: { noun: 'Resource', method: 'resources/list', key: 'uri' },
  resourceTemplates: { noun: 'Template', method: 'resources/templates/list', key: 'uriTemplate' },
};

const describe = (list: ListName, name: string) =>
  `${LISTS[list].noun} "${name}" of the mounted server`;

/** The mounted delegates, in the order in which they are asked. */
export class Delegates {
  readonly all = new Set<Mounted>();
  readonly #services: Surroundings;
  readonly #listeners: ((mounted: Mounted) => void)[] = [];
  #added = 0;

  constructor(services: Surroundings) {
    this.#services = services;
  }

  /** Tells `listener` of each delegate that has come or gone. */
  onChange(listener: (mounted: Mounted) => void): void {
    this.#listeners.push(listener);
  }

  add(delegate: Delegate, owner: Owner | undefined): Mounted {
    if (typeof delegate?.find !== 'function' || typeof delegate.handle !== 'function') {
      throw new TypeError('A delegate must have the functions find and handle');
    }
    const names = (Object.keys(LISTS) as ListName[]).flatMap((list) =>
      (delegate.names?.[list] ?? []).map((name) => [list, name] as const),
    );
    for (const [list, name] of names) this.#refuseIfTaken(list, name);
    const allows = owner?.visibleTo ?? (() => true);
    const mounted = { delegate, owner, rank: ++this.#added, allows, isOver: false };
    this.#services.callers.isUsed = true;
    this.all.add(mounted);
    for (const [list, name] of names) this.#reportIfHidden(list, name);
    this.#announce(mounted);
    return mounted;
  }

  remove(mounted: Mounted): void {
    mounted.isOver = true;
    this.all.delete(mounted);
    this.#announce(mounted);
  }

  /** Tells of an entry that is about to hide a delegate's name: a module throws, and the server reports. */
  willAdd(list: ListName, name: string, owner: Owner | undefined): void {
    if (!this.isDeclared(list, name)) return;
    const clash = new TypeError(`${LISTS[list].noun} ${name}: a mounted server has this name too`);
    if (owner) throw clash;
    this.#services.report(clash);
  }

  /** Whether a name is for the delegates to serve. */
  mayServe(list: ListName, name: string): boolean {
    return this.all.size > 0 && !this.#isOwn(list, name);
  }

  /** The delegates that a caller may use, from a rank on. */
  async *allowedTo(asker: Asking, rank = 0): AsyncGenerator<Allowed> {
    for (const mounted of this.all) {
      if (mounted.rank < rank || !(await mounted.allows(asker.auth))) continue;
      const caller = await this.callerOf(asker, mounted);
      asker.signal.throwIfAborted();
      yield { mounted, caller };
    }
  }

  callerOf(asker: Asker, mounted: Mounted): Promise<DelegateCaller> {
    return this.#services.callers.of(asker, mounted);
  }

  /** The first delegate that has an item for a caller, unless the name is an entry's. */
  async find(
    list: ListName,
    name: string,
    asker: Asking,
  ): Promise<(Allowed & { item: JsonObject }) | undefined> {
    if (!this.mayServe(list, name)) return undefined;
    for await (const { mounted, caller } of this.allowedTo(asker)) {
      const item = await mounted.delegate.find(list, name, { caller, signal: asker.signal });
      if (item) return { mounted, caller, item: item as JsonObject };
    }
    return undefined;
  }

  /** Whether a module's rule keeps a name that its delegate is known to have from a caller. */
  async hides(list: ListName, name: string, auth: Auth | undefined): Promise<boolean> {
    return !(await every(this.#declaring(list, name), (mounted) => mounted.allows(auth)));
  }

  /** Whether a delegate is known to have a name. */
  isDeclared(list: ListName, name: string): boolean {
    return this.#declaring(list, name).length > 0;
  }

  #declaring(list: ListName, name: string): Mounted[] {
    return [...this.all].filter(({ delegate }) => delegate.names?.[list]?.includes(name));
  }

  /** Whether an entry is registered under this very name. */
  #isRegistered(list: ListName, name: string): boolean {
    const catalog = list === 'tools' || list === 'prompts' ? list : 'registry';
    return this.#services[catalog].get(name) !== undefined;
  }

  /** Whether an entry answers for a name, as a template does for its URIs, whoever is asking. */
  #isOwn(list: ListName, name: string): boolean {
    const { registry } = this.#services;
    if (list !== 'resources') return this.#isRegistered(list, name);
    return registry.route(name) !== undefined || mayMeanProtected(name, registry);
  }

  #refuseIfTaken(list: ListName, name: string): void {
    const isNamed = list === 'tools' || list === 'prompts';
    if (this.#isRegistered(list, name) || (isNamed && this.isDeclared(list, name))) {
      const advice = isNamed ? 'Rename one, or mount it with a prefix.' : 'Remove one of the two.';
      throw new TypeError(`${describe(list, name)}: this name is taken. ${advice}`);
    }
  }

  /** Only reported, since no prefix can move a URI. */
  #reportIfHidden(list: ListName, name: string): void {
    const { report } = this.#services;
    if (this.#isOwn(list, name) || this.#declaring(list, name).length > 1) {
      report(new Error(`${describe(list, name)} is hidden by one that was added earlier`));
    }
  }

  #announce(mounted: Mounted): void {
    for (const kind of LIST_KINDS) this.#services.feed.listChanged(kind, mounted.owner?.visibleTo);
    for (const listener of this.#listeners) listener(mounted);
  }
}

/** Other servers tidy a URI up, or ignore its query, and so could take it for one that is protected here. */
function mayMeanProtected(uri: string, registry: ResourceRegistry): boolean {
  if (!registry.guarded && registry.redacting === 0) return false;
  const tidied = asParsed(uri);
  const paths = [uri, tidied].map((spelling) => spelling.replace(/[?#].*/s, ''));
  const spellings = new Set([tidied, ...paths, ...paths.flatMap(asFilePaths)]);
  return [...spellings].some((path) =>
    [...registry.atPath(path)].some((entry) => entry.isProtected),
  );
}
