import type { Readable, Writable } from 'node:stream';
import type { ResourceServer } from '@mcp-resources/server';
import { StreamConnection } from './stream-connection.ts';

/** The options of `serveStdio`. */
export interface ServeStdioOptions {
  /** Where the client's messages come from. Default: standard input. */
  readonly input?: Readable;
  /** Where the server's messages go. It is closed with the connection. Default: standard output, which is not. */
  readonly output?: Writable;
  /** How long `close` waits for requests in flight, and for the client to read. Default: 5 seconds. */
  readonly closeTimeoutMs?: number;
}

/** One client being served over a pair of streams. */
export interface StdioListener {
  /** Resolves when the connection is over, whichever side ended it. It never rejects. */
  readonly closed: Promise<void>;
  /** Ends subscriptions, answers the requests in flight and disconnects. The server stays open. */
  close(): Promise<void>;
}

// Timers take anything longer to mean at once.
const LONGEST_MS = 2 ** 31 - 1;

/**
 * Serves one client of any revision, a JSON message to a line. While it serves on standard output,
 * everything else written there, such as `console.log`, goes to standard error.
 */
export function serveStdio(server: ResourceServer, options: ServeStdioOptions = {}): StdioListener {
  const { input = process.stdin, output = process.stdout, closeTimeoutMs: ms = 5000 } = options;
  if (!(typeof ms === 'number' && ms >= 0 && ms <= LONGEST_MS)) {
    throw new RangeError(`closeTimeoutMs must be a number from 0 to ${LONGEST_MS}, not ${ms}`);
  }
  const connection = new StreamConnection(server.endpoint, input, output, ms);
  return { closed: connection.closed, close: () => connection.close() };
}
