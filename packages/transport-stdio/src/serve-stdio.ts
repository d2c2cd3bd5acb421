import type { ResourceServer } from '@mcp-resources/server';
import { checkOptions } from '@mcp-resources/server/transport';
import { type ServeStdioOptions, StreamConnection } from './stream-connection.ts';

/** The official clients' buffer must hold a line, and whatever came in the same read as its end. */
const MAX_RESPONSE_SIZE = 10 * 1024 * 1024 - 64 * 1024;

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
  checkOptions(options, ['input', 'output', 'maxResponseSize'], { closeTimeoutMs: 0 });
  const { input = process.stdin, output = process.stdout } = options;
  const { closeTimeoutMs = 5000, maxResponseSize = MAX_RESPONSE_SIZE } = options;
  if (typeof maxResponseSize !== 'number' || !(maxResponseSize >= 1)) {
    throw new RangeError(`maxResponseSize must be a number of bytes, not ${maxResponseSize}`);
  }
  const settings = { input, output, closeTimeoutMs, maxResponseSize };
  const connection = new StreamConnection(server.endpoint, settings);
  return { closed: connection.closed, close: () => connection.close() };
}
