import type { Implementation, ServerCapabilities } from '@mcp-resources/protocol';
import { LIST_KINDS, type ListKind } from '../dispatch/change-feed.ts';

/** What the server says of itself to a client that is new to it. */
export interface Identity {
  readonly info: Implementation;
  readonly instructions: string | undefined;
}

/** The lists whose changes these capabilities promise. */
export function announcedLists(capabilities: ServerCapabilities): ListKind[] {
  return LIST_KINDS.filter((kind) => capabilities[kind]?.listChanged);
}
