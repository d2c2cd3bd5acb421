import type { Awaitable } from '../base/awaitable.ts';
import type { AllLimits } from '../base/options.ts';
import { Quota } from '../base/quota.ts';
import { type SizeGauge, SMALL_ANSWER } from '../dispatch/size-gauge.ts';
import { FairQueue, type Turn } from './fair-queue.ts';
import { Pace } from './pace.ts';
import { Trials } from './trials.ts';

/** An answer of up to this size costs no more than its request, and is not counted. */
export const TINY_ANSWER = 1024;

/** What each client may have in small answers beside its budget, so that they wait for no large one. */
const SMALL_ALLOWANCE = 1024 * 1024;

/** A pace starts with a place for each mebibyte that a client may hold, and with no fewer than eight. */
const BYTES_A_PLACE = 1024 * 1024;
const FEWEST_PLACES = 8;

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
  state: 'none' | 'waiting' | 'trial' | 'small' | 'large' = 'none';
  size = 0;
  /** The size that its answer is expected to have, if anything is known. */
  expect: () => number | undefined = () => 0;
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
  readonly #unsized = new FairQueue<unknown, Claim>();
  readonly #trials = new Trials(() => this.#serve());
  readonly #paces = new WeakMap<SizeGauge, Map<unknown, Pace>>();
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
    return this.#isBlocked || (!this.#unsized.isEmpty && this.#held >= 2 * this.#most);
  }

  /** The pace of one client in one handler. It lasts until its last request has left. */
  paceOf(gauge: SizeGauge, client: unknown): Pace {
    const paces = this.#paces.get(gauge) ?? new Map<unknown, Pace>();
    if (paces.size === 0) this.#paces.set(gauge, paces);
    const places = Math.max(Math.floor(this.#mostForClient / BYTES_A_PLACE), FEWEST_PLACES);
    const pace = paces.get(client) ?? new Pace(places, () => paces.delete(client));
    paces.set(client, pace);
    return pace;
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

  /** Parts a claim from its place among the trials, which stays taken until the function that this gives is called. */
  abandonTrial(claim: Claim): () => void {
    this.#become(claim, 'small', 0);
    return () => {
      this.#trials.finish();
      this.#serve();
    };
  }

  #enter(claim: Claim): void {
    const size = claim.expect();
    if (size !== undefined && this.#takeIfSmall(claim, size)) return;
    this.#become(claim, 'waiting', size ?? 0);
    (size === undefined ? this.#unsized : this.#sized).add(claim.client, claim);
  }

  #serve(): void {
    this.#unsized.serve((claim) => this.#offerTrial(claim));
    if (this.#unsized.isEmpty) this.#trials.rest();
    this.#isBlocked = this.#sized.serve((claim) => this.#offerRoom(claim));
  }

  #offerTrial(claim: Claim): Turn {
    if (claim.expect() !== undefined) {
      this.#enter(claim);
      return 'served';
    }
    // Only wrong guesses and trials take the budget past its limit, and at twice that trials stop too.
    if (this.#accountOf(claim).held >= 2 * this.#mostForClient) return 'skipped';
    if (this.#held >= 2 * this.#most || !this.#trials.start()) return 'blocked';
    this.#become(claim, 'trial', 0);
    return 'served';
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
    if (state === 'trial') this.#trials.finish();
    if (state === 'small') account.heldSmall -= size;
    if (state === 'large') {
      account.held -= size;
      this.#held -= size;
    }
    if (state === 'waiting')
      for (const queue of [this.#sized, this.#unsized]) queue.delete(client, claim);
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
