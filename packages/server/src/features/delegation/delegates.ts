import type { Auth } from '../../base/auth.ts';
import type { Awaitable } from '../../base/awaitable.ts';
import type { Report } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { type ChangeFeed, LIST_KINDS } from '../../dispatch/change-feed.ts';
import type { Origin } from '../../dispatch/origin.ts';
import type { Owner } from '../../dispatch/owner.ts';
import type { Delegate, DelegateCaller, ListName } from './delegate.ts';
import type { OwnNames } from './own-names.ts';

/** A delegate while its module is mounted. */
export class Mounted {
  readonly delegate: Delegate;
  readonly owner: Owner | undefined;
  /** Its place in the order of mounting, which is the same on every replica. */
  readonly rank: number;
  isOver = false;

  constructor(delegate: Delegate, owner: Owner | undefined, rank: number) {
    this.delegate = delegate;
    this.owner = owner;
    this.rank = rank;
  }

  allows(auth: Auth | undefined): Awaitable<boolean> {
    return !this.isOver && (this.owner?.visibleTo?.(auth) ?? true);
  }

  declares(list: ListName, name: string): boolean {
    return this.delegate.names?.[list]?.includes(name) === true;
  }
}

/** A request or a subscription, as far as a delegate has to know it. */
export interface Asker {
  readonly origin: Origin;
  readonly auth: Auth | undefined;
  readonly signal: AbortSignal;
}

export interface Found {
  readonly mounted: Mounted;
  readonly caller: DelegateCaller;
  readonly item: JsonObject;
}

export interface DelegateFollower {
  added(mounted: Mounted): void;
  removed?(mounted: Mounted): void;
}

interface DelegateParts {
  readonly own: OwnNames;
  readonly feed: ChangeFeed;
  readonly callers: { of(asker: Omit<Asker, 'signal'>, mounted: Mounted): Promise<DelegateCaller> };
  readonly report: Report;
}

const NOUNS = {
  tools: 'Tool',
  prompts: 'Prompt',
  resources: 'Resource',
  resourceTemplates: 'Template',
};

const describe = (list: ListName, name: string) => `${NOUNS[list]} "${name}" of the mounted server`;

/** The mounted delegates, in the order in which they are asked. */
export class Delegates {
  readonly all = new Set<Mounted>();
  readonly #parts: DelegateParts;
  readonly #followers: DelegateFollower[] = [];
  #added = 0;

  constructor(parts: DelegateParts) {
    this.#parts = parts;
  }

  follow(follower: DelegateFollower): void {
    this.#followers.push(follower);
  }

  add(delegate: Delegate, owner: Owner | undefined): Mounted {
    if (typeof delegate?.find !== 'function' || typeof delegate.handle !== 'function') {
      throw new TypeError('A delegate must have the functions find and handle');
    }
    const names = (Object.keys(NOUNS) as ListName[]).flatMap((list) =>
      (delegate.names?.[list] ?? []).map((name) => [list, name] as const),
    );
    for (const [list, name] of names) this.#refuseIfTaken(list, name);
    const mounted = new Mounted(delegate, owner, ++this.#added);
    this.all.add(mounted);
    for (const [list, name] of names) this.#reportIfHidden(list, name, mounted);
    this.#announce(mounted);
    for (const follower of this.#followers) follower.added(mounted);
    return mounted;
  }

  remove(mounted: Mounted): void {
    mounted.isOver = true;
    this.all.delete(mounted);
    this.#announce(mounted);
    for (const follower of this.#followers) follower.removed?.(mounted);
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

  /** The delegates that a caller may use, from a rank on, each with its view of that caller. */
  async *allowedTo(asker: Asker, rank = 0): AsyncGenerator<Omit<Found, 'item'>> {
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
  async find(list: ListName, name: string, asker: Asker): Promise<Found | undefined> {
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
      if (mounted.declares(list, name) && !(await mounted.allows(auth))) return true;
    }
    return false;
  }

  /** Whether a delegate, other than `except`, is known to have a name. */
  isDeclared(list: ListName, name: string, except?: Mounted): boolean {
    return [...this.all].some((mounted) => mounted !== except && mounted.declares(list, name));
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

  #announce({ owner }: Mounted): void {
    for (const kind of LIST_KINDS) this.#parts.feed.listChanged(kind, owner?.visibleTo);
  }
}
