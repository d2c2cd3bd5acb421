import { setAlarm, setLastingAlarm } from '../base/alarm.ts';
import { type Awaitable, andThen } from '../base/awaitable.ts';
import { memoryOf } from '../base/json.ts';
import { type SizeGauge, SMALL_ANSWER } from '../dispatch/size-gauge.ts';
import { type Budget, Claim } from './budget.ts';
import type { Pace } from './pace.ts';

/** A request of up to this size is bounded well enough by the limits on how many there may be. */
const SMALL_REQUEST = 4096;

/** How long a handler that ignores its signal keeps its room, after its request has ended. */
const LINGER_MS = 10_000;

/** How long a large answer may stay unsent while others wait for its room, and how often that is checked afterwards. */
const SENDING_MS = 30_000;
const CHECK_MS = 1000;

/** What an answer's size is guessed from, and the deadline of the request that is paced for it. */
interface Guess {
  readonly gauge: SizeGauge;
  readonly timeoutMs: number;
}

/** One request's dealings with the budget, from its turn until its answer has left the process. */
export class AnswerRoom {
  readonly #budget: Budget;
  readonly #claim: Claim;
  readonly #message: unknown;
  #questions = 0;
  #isOver = false;
  /** There unless the handler has said its size. */
  #guess: Guess | undefined;
  /** There while it has a place in one, or waits for that. */
  #pace: Pace | undefined;

  constructor(budget: Budget, client: unknown, message: unknown) {
    this.#message = message;
    this.#budget = budget;
    this.#claim = new Claim(client);
  }

  /** Throws for a large request that would have to wait, where too many do. */
  request(expect: () => number | undefined, guess?: Guess): Awaitable<void> {
    this.#claim.expect = expect;
    this.#guess = guess;
    return andThen(this.#counted(this.#awaitRoom()), () => this.#awaitPlace());
  }

  /** Holds no room while the client is being asked, and then waits for its turn again. */
  async vacatedFor<T>(answer: Promise<T>, isOver: () => boolean): Promise<T> {
    this.#questions++;
    this.release();
    try {
      return await answer;
    } finally {
      if (--this.#questions === 0 && !isOver()) await this.#awaitTurnAgain();
    }
  }

  /** Counts the answer itself. Gives the function to call once it is sent. */
  fill(size: number, reader: { cutOff(): void }): () => void {
    this.#isOver = true;
    this.#budget.hold(this.#claim, size);
    this.#leavePace();
    if (this.#claim.state !== 'large') return () => this.release();
    const check = () => {
      if (this.#budget.isCrowded) reader.cutOff();
      else cancelAlarm = setAlarm(CHECK_MS, check);
    };
    let cancelAlarm = setAlarm(SENDING_MS, check);
    return () => {
      cancelAlarm();
      this.release();
    };
  }

  /** Or a client that cancels each read at once would have any number of handlers loading. */
  releaseAfter(work: PromiseLike<unknown> | undefined): void {
    const { state } = this.#claim;
    this.#isOver = true;
    if (work && state === 'trial') {
      const finish = this.#budget.abandonTrial(this.#claim);
      work.then(finish, finish);
    }
    const isLoading = this.#pace ? !this.#pace.isWaiting(this) : state === 'large';
    if (!work || !isLoading) {
      this.release();
      return;
    }
    const release = () => {
      cancelAlarm();
      this.release();
    };
    const cancelAlarm = setLastingAlarm(LINGER_MS, release);
    work.then(release, release);
  }

  release(): void {
    this.#budget.release(this.#claim);
    this.#leavePace();
  }

  #awaitTurnAgain(): Awaitable<void> {
    return andThen(this.#awaitRoom(), () => this.#awaitPlace());
  }

  #awaitRoom(): Awaitable<void> {
    this.#leavePace();
    return this.#budget.request(this.#claim);
  }

  /** Counts the request's own memory for as long as it waits. */
  #counted(turn: Awaitable<void>): Awaitable<void> {
    const { waiting } = this.#budget;
    const size = turn ? memoryOf(this.#message) : 0;
    if (size <= SMALL_REQUEST) return turn;
    waiting.demand(size);
    waiting.add(size);
    return andThen(turn, () => waiting.add(-size));
  }

  #awaitPlace(): Awaitable<void> {
    const claim = this.#claim;
    const guess = this.#guess;
    if (this.#isOver || !guess?.gauge.needsPace || claim.state === 'trial') return;
    this.#leavePace();
    this.#pace = this.#budget.paceOf(guess.gauge, claim.client);
    const guessed = claim.expect() ?? 0;
    const place = this.#pace.enter(this, guess.timeoutMs);
    if (!place) return;
    return place.then(() => {
      // The answers that came meanwhile may have shown that its room is far too small.
      const isOutgrown = (claim.expect() ?? 0) > Math.max(2 * guessed, SMALL_ANSWER);
      if (isOutgrown && !this.#isOver) return this.#awaitTurnAgain();
    });
  }

  #leavePace(): void {
    const pace = this.#pace;
    this.#pace = undefined;
    pace?.leave(this);
  }
}
