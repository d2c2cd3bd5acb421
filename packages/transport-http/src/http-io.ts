/** Response headers, by lower-case name. */
export type HeaderMap = Record<string, string>;

/** What came of reading a body: its text or bytes, the value that a framework parsed, or a failure. */
export type Body =
  string | Uint8Array | { readonly parsed: unknown } | { readonly fault: BodyFault };

export type BodyFault = 'too-large' | 'too-slow' | 'consumed';

/** Hears what becomes of a response. */
export interface ResponseObserver {
  /** The reader has room again. */
  drained(): void;
  /** The response is over, whether it was delivered or the client left. */
  finished(): void;
}

/** One request and its response, as a runtime carries them. Nothing here knows MCP. */
export interface HttpIo {
  readonly method: string;
  /** The path of the request, without the query. */
  readonly path: string;
  /** A header of the request, by lower-case name. Copies of it may be joined with commas. */
  header(name: string): string | undefined;
  /** Comes before any of the methods below. */
  observe(observer: ResponseObserver): void;
  /** Reads at most `limit` bytes. If the client leaves first, `done` may never be called. */
  readBody(limit: number, done: (body: Body) => void): void;
  /** Sends a whole response, and may add to `headers`. Returns `false` if some of it has to wait for the reader. */
  respond(status: number, headers: HeaderMap, body?: string): boolean;
  /** Starts a response whose body follows through `write` and `end`. `whole` is that body, where it is known. */
  start(status: number, headers: HeaderMap, whole?: string): void;
  /** Returns `false` when the reader is behind, and then tells the observer once it has room. */
  write(text: string): boolean;
  end(): void;
  /** Gives up on the response. The observer hears that it has finished. */
  destroy(): void;
}
