import type { Auth } from '../../base/auth.ts';
import type { Awaitable } from '../../base/awaitable.ts';
import type { Report } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { type ChangeFeed, LIST_KINDS } from '../../dispatch/change-feed.ts';
import type { Owner } from '../../dispatch/owner.ts';
import type { Origin } from '../../dispatch/request.ts';
import type { Delegate, DelegateCaller, ListName } from './delegate.ts';
import type { OwnNames } from './own-names.ts';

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

interface DelegateParts {
  readonly own: OwnNames;
  readonly feed: ChangeFeed;
  readonly callers: {
    isUsed: boolean;
    of(asker: Asker, mounted: Mounted): Promise<DelegateCaller>;
  };
  readonly report: Report;
}

const NOUNS = {
  tools: 'Tool',
  prompts: 'Prompt',
  resources: 'Resource',
  resourceTemplates: 'Template',
};

const describe = (list: ListName, name: string) => `${NOUNS[list]} "${name}" of the mounted server`;

const declares = ({ delegate }: Mounted, list: ListName, name: string) =>
  delegate.names?.[list]?.includes(name) === true;

/** The mounted delegates, in the order in which they are asked. */
export class Delegates {
  readonly all = new Set<Mounted>();
  readonly #parts: DelegateParts;
  readonly #listeners: ((mounted: Mounted) => void)[] = [];
  #added = 0;

  constructor(parts: DelegateParts) {
    this.#parts = parts;
  }

  /** Tells `listener` of each delegate that has come or gone. */
  onChange(listener: (mounted: Mounted) => void): void {
    this.#listeners.push(listener);
  }

  add(delegate: Delegate, owner: Owner | undefined): Mounted {
    if (typeof delegate?.find !== 'function' || typeof delegate.handle !== 'function') {
      throw new TypeError('A delegate must have the functions find and handle');
    }
    const names = (Object.keys(NOUNS) as ListName[]).flatMap((list) =>
      (delegate.names?.[list] ?? []).map((name) => [list, name] as const),
    );
    for (const [list, name] of names) this.#refuseIfTaken(list, name);
    const allows = owner?.visibleTo ?? (() => true);
    const mounted = { delegate, owner, rank: ++this.#added, allows, isOver: false };
    this.#parts.callers.isUsed = true;
    this.all.add(mounted);
    for (const [list, name] of names) this.#reportIfHidden(list, name, mounted);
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
    const clash = new TypeError(`${NOUNS[list]} ${name}: a mounted server has this name too`);
    if (owner) throw clash;
    this.#parts.report(clash);
  }

  /** Whether a name is for the delegates to serve. */
  mayServe(list: ListName, name: string): boolean {
    return this.all.size > 0 && !this.#parts.own.covers(list, name);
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
    return this.#parts.callers.of(asker, mounted);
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
    for (const mounted of this.all) {
      if (declares(mounted, list, name) && !(await mounted.allows(auth))) return true;
    }
    return false;
  }

  /** Whether a delegate, other than `except`, is known to have a name. */
  isDeclared(list: ListName, name: string, except?: Mounted): boolean {
    return [...this.all].some((mounted) => mounted !== except && declares(mounted, list, name));
  }

  #refuseIfTaken(list: ListName, name: string): void {
    const isNamed = list === 'tools' || list === 'prompts';
    if (this.#parts.own.has(list, name) || (isNamed && this.isDeclared(list, name))) {
      const advice = isNamed ? 'Rename one, or mount it with a prefix.' : 'Remove one of the two.';
      throw new TypeError(`${describe(list, name)}: this name is taken. ${advice}`);
    }
  }

  /** Only reported, since no prefix can move a URI. */
  #reportIfHidden(list: ListName, name: string, mounted: Mounted): void {
    const { own, report } = this.#parts;
    if (own.covers(list, name) || this.isDeclared(list, name, mounted)) {
      report(new Error(`${describe(list, name)} is hidden by one that was added earlier`));
    }
  }

  #announce(mounted: Mounted): void {
    for (const kind of LIST_KINDS) this.#parts.feed.listChanged(kind, mounted.owner?.visibleTo);
    for (const listener of this.#listeners) listener(mounted);
  }
}
