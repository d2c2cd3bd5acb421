import { setAlarm, setLastingAlarm } from '../base/alarm.ts';
import type { Awaitable } from '../base/awaitable.ts';
import { memoryOf } from '../base/json.ts';
import type { Limits } from '../base/options.ts';
import { Quota } from '../base/quota.ts';

/** An answer of up to this size costs no more than its request, and is not counted. */
export const TINY_ANSWER = 1024;

/** An answer of up to this size fits in a socket's buffer. */
export const SMALL_ANSWER = 64 * 1024;

/** What each client may have in small answers beside its budget, so that they wait for no large one. */
const SMALL_ALLOWANCE = 1024 * 1024;

/** A request of up to this size is bounded well enough by the limits on how many there may be. */
const SMALL_REQUEST = 4096;

/** How long a handler that ignores its signal keeps its reservation, after its request has ended. */
const LINGER_MS = 10_000;

/** How long a large answer may stay unsent at others' cost, and how often that is checked afterwards. */
const SENDING_MS = 30_000;
const CHECK_MS = 1000;

/** What one client holds. */
interface Account {
  small: number;
  large: number;
  unsent: number;
  claims: number;
  readonly waiting: Set<Claim>;
}

/** One request's part of the budget, from its reservation until its answer has left the process. */
export interface Claim {
  /** Whose it is: a connection, a session, or the name of a stateless caller. */
  readonly client: unknown;
  /** The bytes that its handler reserved, or those of its answer. */
  bytes: number;
  state?: 'waiting' | 'small' | 'large';
  wake?: () => void;
}

/**
 * Counts the answers that are reserved or wait to be sent. Past `limits.answerBytes`, reservations
 * wait, and clients are served in rotation. Past `limits.unsentBytes`, large answers are dropped.
 */
export class Budget {
  /** The characters that unsent batches hold together. */
  batched = 0;
  readonly #limits: Limits;
  readonly #waitingBytes: Quota;
  readonly #accounts = new Map<unknown, Account>();
  /** The clients that have a reservation waiting, the next to be served first. */
  readonly #queue = new Set<Account>();
  readonly #clientLimit: number;
  #large = 0;
  #unsent = 0;
  /** Whether a reservation waits for what only other clients can give back. */
  #isBlocked = false;
  /** How often a client with nothing unsent has had an answer dropped. */
  #crowdedOut = 0;

  constructor(limits: Limits) {
    this.#limits = limits;
    this.#waitingBytes = new Quota(limits, 'waitingBytes');
    this.#clientLimit = Math.min(limits.clientAnswerBytes, limits.answerBytes);
  }

  /** Replaces the claim's reservation. Throws for a large `message` that must wait, where too many do. */
  reserve(claim: Claim, bytes: number, message?: unknown): Awaitable<void> {
    const account = this.#open(claim, bytes);
    if (!this.#takeSmall(claim, account)) {
      claim.state = 'waiting';
      account.waiting.add(claim);
      this.#queue.add(account);
    }
    this.#serve();
    if (claim.state !== 'waiting') return;

    const granted = new Promise<void>((resolve) => {
      claim.wake = resolve;
    });
    const size = memoryOf(message);
    return size <= SMALL_REQUEST ? granted : granted.then(this.#waitingBytes.take(size));
  }

  /** Whether an answer that exists may wait to be sent. */
  admits(claim: Claim, bytes: number): boolean {
    // A handler reserves for its contents, and cannot know the size of the message around them.
    const isReserved = claim.state === 'large' && bytes <= this.#counted(claim) + TINY_ANSWER;
    if (bytes <= SMALL_ANSWER || isReserved || this.#unsent === 0) return true;
    // The last quarter is kept for clients with nothing unsent, so that one cannot take it all.
    const hasUnsent = Boolean(this.#accounts.get(claim.client)?.unsent);
    if (this.#unsent + bytes <= this.#limits.unsentBytes * (hasUnsent ? 0.75 : 1)) return true;
    if (!hasUnsent) this.#crowdedOut++;
    return false;
  }

  /** Counts an answer in place of its reservation. Gives the function to call once it is sent. */
  hold(claim: Claim, bytes: number, reader: { cutOff(): void }): () => void {
    const account = this.#open(claim, bytes);
    const isSmall = this.#takeSmall(claim, account);
    if (!isSmall) this.#takeLarge(claim, account);
    this.#serve();
    if (isSmall) return () => this.release(claim);

    const unsent = bytes > SMALL_ANSWER ? bytes : 0;
    account.unsent += unsent;
    this.#unsent += unsent;
    const crowdedOut = this.#crowdedOut;
    const check = () => {
      if (this.#isBlocked || this.#crowdedOut > crowdedOut) reader.cutOff();
      else cancelAlarm = setAlarm(CHECK_MS, check);
    };
    let cancelAlarm = setAlarm(SENDING_MS, check);
    return () => {
      if (!claim.state) return;
      cancelAlarm();
      account.unsent -= unsent;
      this.#unsent -= unsent;
      this.release(claim);
    };
  }

  /** Gives back what the claim holds, or ends its wait. */
  release(claim: Claim): void {
    if (!claim.state) return;
    this.#close(claim);
    this.#serve();
  }

  /** Waits for a handler that still runs, or a client that cancels each read could have any number loading. */
  releaseAfter(claim: Claim, work: PromiseLike<unknown>): void {
    const release = () => {
      cancelAlarm();
      this.release(claim);
    };
    const cancelAlarm = setLastingAlarm(LINGER_MS, release);
    work.then(release, release);
  }

  #serve(): void {
    const { answerBytes } = this.#limits;
    this.#isBlocked = false;
    // A client that is served goes to the back, where this loop comes to it again.
    for (const account of this.#queue) {
      const [claim] = account.waiting as unknown as [Claim];
      const size = this.#counted(claim);
      if (account.large + size > this.#clientLimit) continue;
      // The second half is kept for clients that hold nothing, so that a few slow ones cannot take it all.
      if (account.large > 0 && this.#large + size > answerBytes / 2) continue;
      this.#isBlocked = this.#large + size > answerBytes;
      if (this.#isBlocked) return;
      this.#queue.delete(account);
      this.#stopWaiting(claim, account);
      this.#takeLarge(claim, account);
      if (account.waiting.size > 0) this.#queue.add(account);
    }
  }

  /** One answer counts for no more than a client may have, so that one of any size can be reserved. */
  #counted({ bytes }: Claim): number {
    return Math.min(bytes, this.#clientLimit);
  }

  #takeSmall(claim: Claim, account: Account): boolean {
    const { bytes } = claim;
    if (bytes > SMALL_ANSWER || (bytes > TINY_ANSWER && account.small + bytes > SMALL_ALLOWANCE))
      return false;
    claim.state = 'small';
    account.small += bytes;
    return true;
  }

  #takeLarge(claim: Claim, account: Account): void {
    claim.state = 'large';
    account.large += this.#counted(claim);
    this.#large += this.#counted(claim);
  }

  #stopWaiting(claim: Claim, account: Account): void {
    account.waiting.delete(claim);
    if (account.waiting.size === 0) this.#queue.delete(account);
    claim.wake?.();
  }

  /** Starts the claim afresh, and gives its client's account. */
  #open(claim: Claim, bytes: number): Account {
    this.#close(claim);
    claim.bytes = bytes;
    let account = this.#accounts.get(claim.client);
    if (!account) {
      account = { small: 0, large: 0, unsent: 0, claims: 0, waiting: new Set() };
      this.#accounts.set(claim.client, account);
    }
    account.claims++;
    return account;
  }

  #close(claim: Claim): void {
    const account = claim.state && this.#accounts.get(claim.client);
    if (!account) return;
    if (claim.state === 'waiting') this.#stopWaiting(claim, account);
    else if (claim.state === 'small') account.small -= claim.bytes;
    else {
      account.large -= this.#counted(claim);
      this.#large -= this.#counted(claim);
    }
    claim.state = undefined;
    if (--account.claims === 0) this.#accounts.delete(claim.client);
  }
}
