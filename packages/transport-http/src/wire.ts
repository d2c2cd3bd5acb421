/** Response headers, by lower-case name. */
export type HeaderMap = Record<string, string>;

/** What came of reading a body: its text or bytes, the value that a framework parsed, or a failure. */
export type Body =
  string | Uint8Array | { readonly parsed: unknown } | { readonly fault: BodyFault };

export type BodyFault = 'too-large' | 'too-slow' | 'consumed';

/** The bytes that may wait for a stream's reader before updates start to merge. */
export const STREAM_BUFFER_SIZE = 64 * 1024;

/** Hears what becomes of a response. */
export interface WireObserver {
  /** A stream has room again. */
  drained(): void;
  /** The response is over, whether it was delivered or the client left. */
  finished(): void;
}

/** One request and its response, as a runtime carries them. Nothing here knows MCP. */
export interface Wire {
  readonly method: string;
  /** The path of the request, without the query. */
  readonly path: string;
  /** A header of the request, by lower-case name. */
  header(name: string): string | undefined;
  /** Comes before any of the methods below. */
  observe(observer: WireObserver): void;
  /** Reads at most `limit` bytes. If the client leaves first, `done` may never be called. */
  readBody(limit: number, done: (body: Body) => void): void;
  /** Sends a whole response. The wire may add to `headers`. */
  respond(status: number, headers: HeaderMap, body?: string): void;
  /** Starts a response with status 200, whose body follows through `write` and `end`. */
  startStream(headers: HeaderMap): void;
  /** Returns `false` when the reader is behind, and then tells the observer once it has caught up. */
  write(text: string): boolean;
  /** Ends the stream after `text`. */
  end(text: string): void;
  /** Gives up on the response. The observer hears that it has finished. */
  destroy(): void;
}
