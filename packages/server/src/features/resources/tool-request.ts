import type { Awaitable } from '../../base/awaitable.ts';
import type { ReadContext } from '../../dispatch/context.ts';
import { DerivedRequest } from '../../dispatch/derived-request.ts';
import type { McpRequest } from '../../dispatch/request.ts';
import type { ResourceEntry, Values } from './entry.ts';
import type { Loaded } from './loaded.ts';
import type { Route } from './registry.ts';

/** A read that has passed the rules and all middleware, and has yet to run. */
export interface AllowedRead {
  readonly route: Route;
  readonly values: Values;
  context(): ReadContext;
  /** Runs it as any other read. */
  load(): Awaitable<Loaded>;
}

/** What the server's own tools ask of a read or a list, beyond what the protocol can. */
export interface Wishes {
  /** Runs in place of the handler. */
  load?(read: AllowedRead): Awaitable<Loaded>;
  /** Whether a list needs this entry. */
  lists?(entry: ResourceEntry): boolean;
  /** How the wanted values of an entry's variables start. */
  startsWith?(entry: ResourceEntry): Record<string, string>;
}

/** The parent of a tool's nested request. Its wishes reach that one, and none that is made within it. */
export class ToolRequest extends DerivedRequest {
  readonly #wishes: Wishes;

  constructor(parent: McpRequest, wishes: Wishes) {
    super(parent);
    this.#wishes = wishes;
  }

  static wishesOf(request: McpRequest): Wishes | undefined {
    const parent = request instanceof DerivedRequest && request.parent;
    return parent instanceof ToolRequest ? parent.#wishes : undefined;
  }
}
