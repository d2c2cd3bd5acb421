import { ErrorCode } from '@mcp-resources/protocol/constants';
import { LONGEST_TIMEOUT_MS } from '../base/alarm.ts';
import { type Outcome, ResourceError } from '../base/errors.ts';

/** The time that is left to a request. Its clock stands still while the client is being asked. */
export class Deadline {
  readonly #expire: (error: ResourceError) => void;
  #startedAt = performance.now();
  #limit: { ms: number; option: string } | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #questions = 0;
  #pausedAt = 0;

  constructor(expire: (error: ResourceError) => void) {
    this.#expire = expire;
  }

  /** Allows `ms` from the start. The error will name `option`. */
  set(ms: number, option: string): void {
    this.#limit = { ms, option };
    this.#arm();
  }

  cancel(): void {
    this.#limit = undefined;
    this.#arm();
  }

  pausedFor<T>(answer: Promise<T>): Promise<T> {
    if (this.#questions++ === 0) this.#pausedAt = performance.now();
    this.#arm();
    return answer.finally(() => {
      if (--this.#questions === 0) this.#startedAt += performance.now() - this.#pausedAt;
      this.#arm();
    });
  }

  #arm(): void {
    clearTimeout(this.#timer);
    // No timer can wait longer, so such a limit is none.
    if (!this.#limit || this.#limit.ms > LONGEST_TIMEOUT_MS || this.#questions > 0) return;
    const { ms, option } = this.#limit;
    const left = Math.ceil(ms - (performance.now() - this.#startedAt));
    const expire = () => {
      const message = `The request timed out after ${ms} ms (${option})`;
      this.#expire(new ResourceError(message, { code: ErrorCode.Timeout }));
    };
    this.#timer = setTimeout(expire, Math.max(left, 0));
  }
}

/** Why a request ended before its handler did: the error that answered it, or just some words. */
export interface Ending {
  readonly message: string;
  readonly code?: number;
}

/** What the handler's `signal` then gives as its reason. Its `cause` is the error, if there was one. */
export function abortReason(why: Ending): DOMException {
  const name = why.code === ErrorCode.Timeout ? 'TimeoutError' : 'AbortError';
  const cause = why instanceof Error ? why : undefined;
  return Object.assign(new DOMException(why.message, name), { cause });
}

export function outcomeOfAbort({ reason }: AbortSignal): Outcome {
  return reason.name === 'TimeoutError' ? 'timeout' : 'cancelled';
}
