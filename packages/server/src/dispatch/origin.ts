import type { Revision } from '@mcp-resources/protocol/constants';
import type { Client } from './context.ts';

/** Where a client's messages come from, for what must reach that client after a request has ended. */
export interface Origin {
  readonly revision: Revision;
  readonly client: Client;
  /** The id of its session, where that spans replicas, and else the channel that it came on. */
  readonly place: string | { onClosed(action: () => void): void };
  /** Whether the channel carries one request only. */
  readonly isStateless: boolean;
}

/** State that others made, on its way through a client that is asked for input. */
export interface Carrier {
  /** What the request brought back. */
  readonly carried: string | undefined;
  /** Signs state for this caller and this request, and gives the `requestState` to send. */
  carry(state: string): Promise<string>;
}
