import type { Readable, Writable } from 'node:stream';
import type { ResourceServer } from '@mcp-resources/server';
import { checkOptions } from '@mcp-resources/server/transport';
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

/**
 * Serves one client of any revision, a JSON message to a line. While it serves on standard output,
 * everything else written there, such as `console.log`, goes to standard error.
 */
export function serveStdio(server: ResourceServer, options: ServeStdioOptions = {}): StdioListener {
  checkOptions(options, ['input', 'output'], { closeTimeoutMs: 0 });
  const { input = process.stdin, output = process.stdout, closeTimeoutMs = 5000 } = options;
  const connection = new StreamConnection(server.endpoint, input, output, closeTimeoutMs);
  return { closed: connection.closed, close: () => connection.close() };
}
