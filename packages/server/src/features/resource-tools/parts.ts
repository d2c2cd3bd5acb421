import type { Dispatcher } from '../../dispatch/dispatcher.ts';
import type { Access } from '../resources/access.ts';
import type { ResourceEntry } from '../resources/entry.ts';
import type { ResourceRegistry } from '../resources/registry.ts';

/** What the tools are handed. */
export interface ToolParts {
  readonly registry: ResourceRegistry;
  readonly access: Access;
  readonly dispatcher: Dispatcher;
  /** The budget of a read's result. It is `Infinity` where reads are whole. */
  readonly maxChars: number;
}

/** Whether middleware may refuse or change what an entry's `read` gives. */
export function hasMiddleware(entry: ResourceEntry, { dispatcher }: ToolParts): boolean {
  return dispatcher.hasMiddleware || Boolean(entry.owner?.middleware.length);
}
