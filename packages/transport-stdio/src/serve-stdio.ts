import type { Readable, Writable } from 'node:stream';
import type { Endpoint } from '@mcp-resources/server/transport';
import { StreamConnection } from './stream-connection.ts';

/** The options of `serveStdio`. */
export interface StdioOptions {
  /** Where the client's messages come from. Default: standard input. */
  readonly input?: Readable;
  /** Where the server's messages go. It is ended with the connection. Default: standard output, which is not. */
  readonly output?: Writable;
}

/** One client being served over a pair of streams. */
export interface StdioHandle {
  /** Resolves when the connection is over, whichever side ended it. It never rejects. */
  readonly closed: Promise<void>;
  /** Ends subscriptions, answers the requests in flight and disconnects. The server stays open. */
  close(): Promise<void>;
}

/**
 * Serves one client of any revision, a JSON message to a line. While it serves on standard output,
 * everything else written there, such as `console.log`, goes to standard error.
 */
export function serveStdio(
  server: { readonly endpoint: Endpoint },
  { input = process.stdin, output = process.stdout }: StdioOptions = {},
): StdioHandle {
  const connection = new StreamConnection(server.endpoint, input, output);
  return { closed: connection.closed, close: () => connection.close() };
}
