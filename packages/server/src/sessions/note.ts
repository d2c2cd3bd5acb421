import type { LoggingLevel } from '@mcp-resources/protocol';
import type { JsonObject } from '../base/json.ts';

/** An error, as it travels between replicas. */
export type Failure = { code: number; message: string; data?: unknown };

/** What replicas tell each other about a session. A `ticket` ties an answer to its question. */
export type Note =
  /** A cancellation or an answer, for whichever replica has the request. */
  | { kind: 'message'; message: JsonObject }
  /** Asks the replica with the stream to subscribe. `isNew` says that no earlier change is owed. */
  | { kind: 'subscribe'; ticket: string; uri: string; isNew: boolean }
  | { kind: 'subscribed'; ticket: string; failure?: Failure }
  /** A subscription made on a stream that another may have replaced. */
  | { kind: 'adopt'; uri: string }
  | { kind: 'unsubscribe'; uri: string }
  | { kind: 'logLevel'; level: LoggingLevel }
  /** The stream is now the sender's, and it hears of every later change. */
  | { kind: 'streaming'; ticket: string }
  /** The answer of a replica that listened until then. */
  | { kind: 'unchanged'; ticket: string; uris: string[] }
  | { kind: 'ended' };

/** Sends a note to the other replicas, or rejects. */
export type Tell = (note: Note) => Promise<void>;
