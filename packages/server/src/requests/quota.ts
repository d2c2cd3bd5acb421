import { limitReached } from '../errors.ts';
import type { Limits } from '../options.ts';

const COUNTED = {
  requestsInFlight: 'requests in flight',
  statelessRequests: 'requests in flight',
  subscriptions: 'subscriptions',
  listenRequests: 'listen requests',
  sessions: 'active sessions',
} as const;

type Counted = keyof typeof COUNTED;

/** A count that one of the server's limits caps. */
export class Quota {
  used = 0;
  readonly #limits: Limits;
  readonly #name: Counted;

  constructor(limits: Limits, name: Counted) {
    this.#limits = limits;
    this.#name = name;
  }

  /** Throws unless there is room for so many more. */
  demand(more: number): void {
    if (this.used + more > this.#limits[this.#name]) throw overLimit(this.#limits, this.#name);
  }
}

export function overLimit(limits: Limits, name: Counted): Error {
  return limitReached(`Too many ${COUNTED[name]}: limits.${name} is ${limits[name]}`);
}
