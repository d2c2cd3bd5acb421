import type { Auth } from '../base/auth.ts';

/** Where notifications go: a channel that can be full. */
export interface Output {
  /** The caller, as last confirmed by `authenticate`. */
  readonly auth: Auth | undefined;
  /** Whether the channel has asked for a pause. */
  readonly full: boolean;
  /** Whether a graceful end has begun. */
  readonly isEnding: boolean;
  send(json: string): void;
  /** Sends a message that the client can do without. */
  offer(json: string): void;
  /** The error for a message that is too large to send, if it is. */
  sizeError(json: string): Error | undefined;
  /** Has `waiter` flushed when the channel drains. */
  waitForDrain(waiter: { flush(): void }): void;
  stopWaiting(waiter: { flush(): void }): void;
}
