/** Every statement selects text alone, so that no type parser of the user's has a say. */
export type Row = (string | null)[];

/** Runs one statement with bound values. Leave those out only where no rows are wanted. */
export type Query = (text: string, values?: readonly (string | null)[]) => Promise<Row[]>;

/** What listening on a channel reports. */
interface Listener {
  heard(payload: string): void;
  /** The connection has gone, and nothing more will be heard. */
  lost(error: unknown): void;
}

/** What differs between a `pg` pool and PGlite. */
export interface Driver {
  /** Runs `setUp` and then `work` in a transaction that is always rolled back. */
  transaction<T>(
    setUp: string,
    work: (query: Query) => Promise<T>,
    signal: AbortSignal | undefined,
  ): Promise<T>;
  /** Commits one notification. */
  notify(channel: string, payload: string): Promise<unknown>;
  /** Gives the function that stops listening. */
  listen(channel: string, listener: Listener): Promise<() => unknown>;
  /** Hands over the errors that belong to no query, until the function that it returns is called. */
  onError(report: (error: unknown) => void): () => void;
}
