import type { JSONRPCErrorObject, LoggingLevel } from '@mcp-resources/protocol';
import { LEGACY_REVISIONS } from '@mcp-resources/protocol/constants';
import { invalidParams } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import type { SessionState } from '../eras/codec.ts';

/** What any replica needs to serve a session. */
export interface SessionRecord extends SessionState {
  /** The caller that it belongs to, or `null` where nobody is authenticated. */
  readonly subject: string | null;
  readonly createdAt: number;
}

const FORMAT = 1;

// Most of a record is the client's own words, and thousands of records are kept.
const MOST_CHARACTERS = 32 * 1024;

export function writeRecord(record: SessionRecord): string {
  const text = JSON.stringify({ format: FORMAT, ...record });
  if (text.length > MOST_CHARACTERS) {
    throw invalidParams(
      `The client's name, version and capabilities exceed ${MOST_CHARACTERS} characters`,
    );
  }
  return text;
}

/** Throws for text that is not a record in a known format. */
export function readRecord(text: string): SessionRecord {
  const { format, ...record } = JSON.parse(text);
  if (format !== FORMAT || !LEGACY_REVISIONS.includes(record.revision)) {
    throw new Error(`A session record has the unknown format ${JSON.stringify(format)}`);
  }
  return record;
}

/** What replicas tell each other about a session. A `ticket` ties an answer to its question. */
export type Note =
  /** A cancellation or an answer, for whichever replica has the request. */
  | { kind: 'message'; message: JsonObject }
  /** Asks the replica with the stream to subscribe. `isNew` says that no earlier change is owed. */
  | { kind: 'subscribe'; ticket: string; uri: string; isNew: boolean }
  | { kind: 'subscribed'; ticket: string; failure?: JSONRPCErrorObject }
  /** A subscription made on a stream that another may have replaced. */
  | { kind: 'adopt'; uri: string }
  | { kind: 'unsubscribe'; uri: string }
  | { kind: 'logLevel'; level: LoggingLevel }
  /** The stream is now the sender's, and it hears of every later change. */
  | { kind: 'streaming' }
  /** Part of format 1, and skipped: a new stream is told of every subscription that it takes over. */
  | { kind: 'unchanged' }
  | { kind: 'ended' };
