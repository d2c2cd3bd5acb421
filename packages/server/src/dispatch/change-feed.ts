import { stringify } from '@mcp-resources/protocol/wire';
import type { Visibility } from '../base/auth.ts';
import { within } from '../base/awaitable.ts';

/** A backplane that has gone silent keeps this process's subscribers waiting no longer. */
const LONGEST_WAIT_MS = 500;

export const LIST_KINDS = ['resources', 'tools', 'prompts'] as const;

export type ListKind = (typeof LIST_KINDS)[number];

/** Who may know of a change. With neither field, everyone who subscribes. */
export interface Audience {
  readonly tenant?: string | undefined;
  readonly visibleTo?: Visibility | undefined;
}

/** What has changed. */
export type Change = Audience &
  (
    | { readonly type: 'uri'; readonly uri: string }
    /** The instances of a template that have these values, or with `orUnset` no others. */
    | {
        readonly type: 'values';
        readonly template: string;
        readonly terms: readonly string[];
        readonly orUnset: boolean;
      }
    /** The instance that a watch follows. */
    | { readonly type: 'instance'; readonly template: string; readonly key: string }
    /** A list. Changes in a burst are announced together. */
    | { readonly type: 'list'; readonly kind: ListKind; readonly inBurst?: boolean }
    /** Messages between replicas were lost, so anything may have changed. */
    | { readonly type: 'gap' }
  );

/** Every change that this process learns of: from its own code, a watch, or another replica. */
export class ChangeFeed {
  readonly #readers: ((change: Change) => void)[] = [];
  #outdate: ((change: Change) => boolean) | undefined;
  #held: Change[] | undefined;

  /** Sets what drops kept results before any reader hears. It says whether other replicas may keep some. */
  outdateWith(outdate: (change: Change) => boolean): void {
    this.#outdate = outdate;
  }

  /** Readers get each change at once, in the order in which they were added. */
  read(reader: (change: Change) => void): void {
    this.#readers.push(reader);
  }

  emit(change: Change): void {
    this.#outdate?.(change);
    this.#tell(change);
  }

  /**
   * Emits a change, and has `publish` send it to the other replicas. Where those may keep a result,
   * the readers wait for it, since a client that is told here may read there.
   */
  async share(change: Change, publish: () => Promise<void>): Promise<void> {
    const mustWait = this.#outdate?.(change);
    if (!mustWait) this.#tell(change);
    const published = publish();
    if (mustWait) await within(LONGEST_WAIT_MS, published).finally(() => this.#tell(change));
    await published;
  }

  /** Says that an entry, or some of its instances, have come or gone. */
  listChanged(kind: ListKind, visibleTo: Visibility | undefined, tenant?: string): void {
    this.emit({ type: 'list', kind, visibleTo, tenant, inBurst: true });
  }

  /** Holds back the changes to lists that `action` makes, and forgets them if it throws. */
  unlessThrown(action: () => void): void {
    const outer = this.#held;
    const held: Change[] = [];
    this.#held = held;
    try {
      action();
    } finally {
      this.#held = outer;
    }
    for (const change of held) this.emit(change);
  }

  #tell(change: Change): void {
    if (this.#held && change.type === 'list') this.#held.push(change);
    else for (const reader of this.#readers) reader(change);
  }
}

/** Throws unless a tenant is named, so that one that is missing never comes to mean everyone. */
export function checkTenant(name: string): string {
  if (typeof name === 'string' && name !== '') return name;
  throw new TypeError(`forTenant takes a string that is not empty, not ${stringify(name)}`);
}
