import type { Awaitable } from '../base/awaitable.ts';
import type { AllLimits } from '../base/options.ts';
import { Quota } from '../base/quota.ts';
import { FairQueue, type Turn } from './fair-queue.ts';

/** An answer up to this size is small: it fits in a socket's buffer. */
export const SMALL_ANSWER = 64 * 1024;

/** An answer of up to this size costs no more than its request, and is not counted. */
export const TINY_ANSWER = 1024;

/** What each client may have in small answers beside its budget, so that they wait for no large one. */
const SMALL_ALLOWANCE = 1024 * 1024;

interface Account {
  held: number;
  heldSmall: number;
  claims: number;
}

/** One request's room for its answer. Only the budget changes it. */
export class Claim {
  /** Whose it is: a connection, a session, or the name of a stateless caller. */
  readonly client: unknown;
  /** There while the claim waits or holds room. */
  account: Account | undefined;
  state: 'none' | 'waiting' | 'small' | 'large' = 'none';
  size = 0;
  expected = 0;
  wake: (() => void) | undefined;

  constructor(client: unknown) {
    this.client = client;
  }
}

/** Bounds the answers that are being made or wait to be sent. Past it, requests take turns. */
export class Budget {
  /** What the requests that wait hold meanwhile. */
  readonly waiting: Quota;
  readonly #most: number;
  readonly #mostForClient: number;
  readonly #accounts = new Map<unknown, Account>();
  readonly #sized = new FairQueue<unknown, Claim>();
  #held = 0;
  #isBlocked = false;

  constructor(limits: AllLimits) {
    const { answerBytes, clientAnswerBytes } = limits;
    this.waiting = new Quota(limits, 'waitingBytes');
    this.#most = answerBytes;
    this.#mostForClient = Math.min(clientAnswerBytes, answerBytes);
  }

  /** Whether a request waits for room that only other clients can give back. */
  get isCrowded(): boolean {
    return this.#isBlocked;
  }

  /** Gives up what the claim had, and waits until there is room for what it expects. */
  request(claim: Claim): Awaitable<void> {
    this.#giveBack(claim);
    this.#enter(claim);
    this.#serve();
    if (claim.state !== 'waiting') return;
    return new Promise((resolve) => {
      claim.wake = resolve;
    });
  }

  /** Counts an answer that exists already, whether or not there is room. */
  hold(claim: Claim, size: number): void {
    this.#giveBack(claim);
    if (!this.#takeIfSmall(claim, size)) this.#takeLarge(claim, size);
    this.#serve();
  }

  /** Gives up the claim's room, or ends its wait. */
  release(claim: Claim): void {
    if (claim.state === 'none') return;
    this.#giveBack(claim);
    this.#serve();
  }

  #enter(claim: Claim): void {
    if (this.#takeIfSmall(claim, claim.expected)) return;
    this.#become(claim, 'waiting', claim.expected);
    this.#sized.add(claim.client, claim);
  }

  #serve(): void {
    this.#isBlocked = this.#sized.serve((claim) => this.#offerRoom(claim));
  }

  #offerRoom(claim: Claim): Turn {
    const size = Math.min(claim.size, this.#mostForClient);
    const { held } = this.#accountOf(claim);
    if (held + size > this.#mostForClient) return 'skipped';
    // The second half is kept for clients that hold nothing, so that a few slow ones cannot take it all.
    if (held > 0 && this.#held + size > this.#most / 2) return 'skipped';
    if (this.#held + size > this.#most) return 'blocked';
    this.#takeLarge(claim, size);
    return 'served';
  }

  #takeIfSmall(claim: Claim, size: number): boolean {
    const account = this.#accountOf(claim);
    const fits =
      size <= TINY_ANSWER || (size <= SMALL_ANSWER && account.heldSmall + size <= SMALL_ALLOWANCE);
    if (!fits) return false;
    account.heldSmall += size;
    this.#become(claim, 'small', size);
    return true;
  }

  /** One answer counts for no more than a client may have, so that any answer can get its turn. */
  #takeLarge(claim: Claim, size: number): void {
    const counted = Math.min(size, this.#mostForClient);
    this.#accountOf(claim).held += counted;
    this.#held += counted;
    this.#become(claim, 'large', counted);
  }

  #giveBack(claim: Claim): void {
    const { account, state, size, client } = claim;
    if (!account) return;
    if (state === 'small') account.heldSmall -= size;
    if (state === 'large') {
      account.held -= size;
      this.#held -= size;
    }
    if (state === 'waiting') this.#sized.delete(client, claim);
    claim.account = undefined;
    if (--account.claims === 0) this.#accounts.delete(client);
    this.#become(claim, 'none', 0);
  }

  #become(claim: Claim, state: Claim['state'], size: number): void {
    claim.state = state;
    claim.size = size;
    if (state === 'waiting') {
      this.#accountOf(claim);
      return;
    }
    claim.wake?.();
    claim.wake = undefined;
  }

  #accountOf(claim: Claim): Account {
    if (claim.account) return claim.account;
    const account = this.#accounts.get(claim.client) ?? { held: 0, heldSmall: 0, claims: 0 };
    this.#accounts.set(claim.client, account);
    account.claims++;
    claim.account = account;
    return account;
  }
}
