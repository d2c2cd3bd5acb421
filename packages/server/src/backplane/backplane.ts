/** What the replicas of one server share. Messages and records are opaque text. */
export interface Backplane {
  /** The secrets that all replicas know, without a round trip. The first signs and all verify. */
  readonly secrets: readonly string[];
  /** Where the HTTP sessions of legacy clients live. */
  readonly sessions: SessionStore;
  /** Whether the other replicas can be reached now. Default: `true`. */
  readonly isUp?: boolean;
  /**
   * Sends news of a change to every listener, this replica's included. It never rejects. While it
   * cannot send, it holds the news, merging equal messages; if it must drop some, every listener
   * gets `gap` instead.
   */
  publish(message: string): Promise<void>;
  /** Sends a message to every listener now, in order with what is published, or rejects. */
  relay(message: string): Promise<void>;
  /** Adds a listener. Returns the function that removes it. */
  listen(listener: BackplaneListener): () => void;
  /** Sends what it still can, and lets go of its connections. */
  close(): Promise<void>;
}

/** A server, as its backplane sees it. */
export interface BackplaneListener {
  /** Takes a message that was published or relayed. */
  message(message: string): void;
  /** Says that messages or sessions may have been lost, and that the backplane works again. */
  gap(): void;
  /** Says that the other replicas are out of reach, until the next `gap`. */
  down(): void;
  /** Takes a fault that no caller is waiting for. */
  error(error: unknown): void;
}

/** When sessions make way. */
export interface SessionPolicy {
  /** A session is forgotten this long after its last hold ends. */
  readonly idleMs: number;
  /** The most sessions that the store keeps. */
  readonly max: number;
  /** The most memory for subscriptions, in a store that keeps them inside the server's process. */
  readonly subscriptionBytes?: number;
}

/** A session as the store has it. */
export interface StoredSession {
  /** The text given to `create` or `write`. */
  readonly record: string;
  /** Those whose hold has not run out. */
  readonly holders: readonly string[];
}

/**
 * Session records that expire by themselves. Each call is atomic, and one replica's calls take
 * effect in the order made. While the store is out of reach, they reject at once.
 */
export interface SessionStore {
  /**
   * Adds a session. At `max`, the session that has been without a hold the longest makes way.
   * Gives `false` when every session is held.
   */
  create(id: string, record: string, policy: SessionPolicy): Promise<boolean>;
  /**
   * Reads a session, and marks it as in use by `holder` for the next `ms`, in place of that holder's
   * earlier hold; 0 lets go. Gives `undefined` for an unknown session.
   */
  hold(id: string, holder: string, ms: number): Promise<StoredSession | undefined>;
  /** Replaces the record of a session that exists. */
  write(id: string, record: string): Promise<void>;
  /**
   * Adds a subscription, unless that would make more than `max`. Gives `known` when there is one under
   * `key` already, or no such session.
   */
  subscribe(id: string, key: string, uri: string, max: number): Promise<'added' | 'known' | 'full'>;
  /** Removes the subscription under `key`, if any. */
  unsubscribe(id: string, key: string): Promise<void>;
  /** The URIs of a session's subscriptions, in any order. */
  subscriptions(id: string): Promise<string[]>;
  /**
   * Puts back a session that the store has lost, with its URIs by key. One that still exists is left
   * as it is, unless the store may have gone back to an old snapshot: then it gains what it lacks.
   * Gives `false`, and puts nothing back, for a session that was deleted.
   */
  restore(
    id: string,
    record: string,
    subscriptions: ReadonlyMap<string, string>,
    policy: SessionPolicy,
  ): Promise<boolean>;
  /** Ends a session. */
  delete(id: string): Promise<void>;
}
