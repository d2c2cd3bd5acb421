import { limitReached } from './errors.ts';
import type { Limits } from './options.ts';

const COUNTED = {
  requestsInFlight: 'requests in flight',
  statelessRequests: 'requests in flight',
  waitingBytes: 'large requests waiting',
  subscriptions: 'subscriptions',
  subscriptionBytes: 'subscriptions to hold',
  listenRequests: 'listen requests',
  sessions: 'active sessions',
} as const;

type Counted = keyof typeof COUNTED;

/** A count that one of the server's limits caps. A subject may take only `limits.subjectPercent` of it. */
export class Quota {
  readonly #limits: Limits;
  readonly #name: Counted;
  #used = 0;
  #bySubject: Map<string, number> | undefined;

  constructor(limits: Limits, name: Counted) {
    this.#limits = limits;
    this.#name = name;
  }

  /** Throws unless so many more fit. */
  demand(more: number, subject?: string): void {
    const { subjectPercent, [this.#name]: most } = this.#limits;
    if (this.#used + more > most) throw overLimit(this.#limits, this.#name);
    if (subject === undefined) return;
    if ((this.#bySubject?.get(subject) ?? 0) + more <= Math.ceil((most * subjectPercent) / 100))
      return;
    throw limitReached(
      `Too many ${COUNTED[this.#name]} for one subject: limits.subjectPercent is ${subjectPercent}, and limits.${this.#name} is ${most}`,
    );
  }

  /** Counts so many more, or throws. Gives the function that frees them. */
  take(more: number, subject?: string): () => void {
    this.demand(more, subject);
    this.add(more, subject);
    return () => this.add(-more, subject);
  }

  /** Counts so many more, or with a negative number fewer. */
  add(more: number, subject?: string): void {
    this.#used += more;
    if (subject === undefined) return;
    this.#bySubject ??= new Map();
    const used = (this.#bySubject.get(subject) ?? 0) + more;
    if (used > 0) this.#bySubject.set(subject, used);
    else this.#bySubject.delete(subject);
  }
}

export function overLimit(limits: Partial<Limits>, name: Counted): Error {
  return limitReached(`Too many ${COUNTED[name]}: limits.${name} is ${limits[name]}`);
}

/** What a client sends is kept in several forms. */
export const BYTES_A_CHARACTER = 8;

/** What a subscription counts for in `limits.subscriptionBytes`. Beyond ASCII, a URI is kept escaped too. */
export function subscriptionSize(uri: string): number {
  const bytes = /^\p{ASCII}*$/u.test(uri) ? uri : new TextEncoder().encode(uri);
  return 1536 + BYTES_A_CHARACTER * bytes.length;
}
