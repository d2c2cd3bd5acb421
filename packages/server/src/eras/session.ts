import type { Implementation, LoggingLevel, ServerCapabilities } from '@mcp-resources/protocol';
import type { LegacyRevision } from '@mcp-resources/protocol/constants';
import type { Auth } from '../base/auth.ts';
import type { Awaitable } from '../base/awaitable.ts';
import { LIST_KINDS, type ListKind } from '../dispatch/change-feed.ts';
import type { Client } from '../dispatch/context.ts';

/** What a legacy client has settled with the server. */
export interface SessionState {
  readonly revision: LegacyRevision;
  readonly client: Client;
  /** The lists whose changes it was promised. */
  readonly lists: readonly ListKind[];
  logLevel: LoggingLevel;
}

/** A legacy client's session, whether it lives on a connection or behind the backplane. */
export interface Session {
  /** Its name on every replica. A session on a connection has none. */
  readonly id?: string;
  readonly state: SessionState;
  setLogLevel(level: LoggingLevel): Awaitable<void>;
  subscribe(uri: string, auth: Auth | undefined): Promise<unknown>;
  unsubscribe(uri: string): Awaitable<void>;
}

/** What the server says of itself to a client that is new to it. */
export interface Identity {
  readonly info: Implementation;
  readonly instructions: string | undefined;
}

/** The lists whose changes these capabilities promise. */
export function announcedLists(capabilities: ServerCapabilities): ListKind[] {
  return LIST_KINDS.filter((kind) => capabilities[kind]?.listChanged);
}
